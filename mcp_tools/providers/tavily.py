"""Tavily's news search, with a key or without."""

from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Hit
from mcp_tools.providers.web import Call, Throttled, WebProvider, endpoint, json_of, refusal
from mcp_tools.query import Query
from news_common.guard import Reply
from news_common.pacing import Rate

_SPENDING_CAPS = (432, 433)


class Tavily(WebProvider):
    name = "tavily"
    rate = Rate(100, 60)

    def call(self, query: Query) -> Call:
        key = self.settings.tavily_api_key
        body = {
            "query": query.shortened(400),
            "topic": "news",
            "search_depth": "basic",
            "max_results": min(query.count, 20),
            "start_date": query.start and query.start.date().isoformat(),
            "end_date": query.end and query.end.date().isoformat(),
            "include_domains": query.include_domains,
            "exclude_domains": query.exclude_domains[:150],
        }
        return Call(
            endpoint(self.settings.tavily_url, "/search"),
            body={name: value for name, value in body.items() if value},
            headers={"Authorization": f"Bearer {key.get_secret_value()}"}
            if key
            else {"X-Tavily-Access-Mode": "keyless"},
        )

    def hits(self, reply: Reply) -> list[Hit]:
        data = json_of(reply)
        if isinstance(keyless := data.get("error"), dict):
            message = f"{refusal(reply, keyless.get('message'))} Set TAVILY_API_KEY for more."
            if reply.status == 429 or keyless.get("retry_after_seconds"):
                raise Throttled(message, keyless.get("retry_after_seconds"))
            raise ToolError("refused", message)
        if reply.status != 200:
            detail = data.get("detail")
            error = refusal(reply, detail.get("error") if isinstance(detail, dict) else detail)
            if reply.status == 401:
                raise ToolError(error.code, f"{error} Check TAVILY_API_KEY.")
            raise ToolError("quota_spent", str(error)) if reply.status in _SPENDING_CAPS else error
        return [
            Hit(
                url=result.get("url"),
                title=result.get("title"),
                snippet=result.get("content"),
                published=result.get("published_date"),
            )
            for result in data["results"]
        ]
