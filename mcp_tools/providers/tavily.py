"""Tavily's search, with a key or without."""

from datetime import date, timedelta

from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Hit
from mcp_tools.providers.web import (
    FEEDS_HINT,
    Call,
    Throttled,
    WebProvider,
    endpoint,
    json_of,
    refusal,
)
from mcp_tools.query import Query
from news_common.guard import Reply
from news_common.pacing import Rate

_SPENDING_CAPS = (432, 433)
_MOST_RESULTS = 20
_DAY = timedelta(days=1)


class Tavily(WebProvider):
    name = "tavily"
    rate = Rate(100, 60)

    def call(self, query: Query) -> Call:
        key = self.settings.tavily_api_key
        is_dated = query.start or query.end
        body = {
            "query": query.shortened(400),
            "topic": "general" if query.general else "news",
            "search_depth": "basic",
            # It refuses equal dates and may leave out the days named, so each moves out by a day.
            # More results cost the same, and make up for those of the two extra days.
            "start_date": query.start and str(max(query.start.date(), date.min + _DAY) - _DAY),
            "end_date": query.end and str(query.end.date() + _DAY),
            "max_results": _MOST_RESULTS if is_dated else min(query.count, _MOST_RESULTS),
            "language": "zh-cn" if query.language == "zh" else query.language,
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
            cause = refusal(reply, keyless.get("message"))
            message = f"{cause} Set TAVILY_API_KEY for more. {FEEDS_HINT}"
            if reply.status == 429 or keyless.get("retry_after_seconds"):
                raise Throttled(message, keyless.get("retry_after_seconds"))
            raise ToolError("refused", message)
        if reply.status != 200:
            detail = data.get("detail")
            error = refusal(reply, detail.get("error") if isinstance(detail, dict) else detail)
            if reply.status == 401:
                raise ToolError(error.code, f"{error} Check TAVILY_API_KEY.")
            if reply.status in _SPENDING_CAPS:
                raise ToolError("quota_spent", f"{error} {FEEDS_HINT}")
            raise error
        return [
            Hit(
                url=result.get("url"),
                title=result.get("title"),
                snippet=result.get("content"),
                published=result.get("published_date"),
            )
            for result in data["results"]
        ]
