"""Brave's news and web search. It needs a key."""

from datetime import UTC, datetime

from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Hit, Resources
from mcp_tools.providers.web import FEEDS_HINT, Call, WebProvider, endpoint, json_of, plain, refusal
from mcp_tools.query import Query
from news_common.files import ConfigError
from news_common.guard import Reply
from news_common.pacing import Rate

_NEWS, _WEB = "/res/v1/news/search", "/res/v1/web/search"
# It refuses a language that it doesn't list, and has its own codes for four.
_LANGUAGES = {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"} | {
    code: code
    for code in """ar bg bn ca cs da de en es et fi fr he hi hr hu it ko lt lv ms nb nl pl ro ru sk
    sl sr sv ta th tr uk vi""".split()
}


class Brave(WebProvider):
    name = "brave"
    rate = Rate(1, 1)

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        if not self.settings.brave_api_key:
            raise ConfigError("The brave provider needs BRAVE_API_KEY.")
        self._key = self.settings.brave_api_key.get_secret_value()

    def call(self, query: Query) -> Call:
        sites = query.site_operator()
        parameters: dict[str, object] = {
            "q": query.shortened(400 - len(sites), 50 - len(sites.split())) + sites,
            "count": min(query.count, 20 if query.general else 50),
            # The default, strict, hides reports of war and crime.
            "safesearch": "moderate",
        }
        if query.start or query.end:
            first = query.start.date() if query.start else "1990-01-01"
            parameters["freshness"] = f"{first}to{(query.end or datetime.now(UTC)).date()}"
        if query.language in _LANGUAGES:
            parameters["search_lang"] = _LANGUAGES[query.language]
        base = self.settings.brave_url.rstrip("/").removesuffix(_NEWS)
        url = endpoint(base, _WEB if query.general else _NEWS)
        return Call(url, parameters, headers={"X-Subscription-Token": self._key})

    def hits(self, reply: Reply) -> list[Hit]:
        data = json_of(reply)
        if reply.status != 200:
            error = data.get("error") or {}
            if error.get("code") == "SUBSCRIPTION_TOKEN_INVALID":
                raise ToolError("unauthenticated", "It refused the key. Check BRAVE_API_KEY.")
            refused = refusal(reply, error.get("detail"))
            if error.get("code") == "QUOTA_LIMITED":
                raise ToolError("quota_spent", f"{refused} {FEEDS_HINT}")
            raise refused
        # A reply that has its type may leave out an empty list of results.
        found = data.get("web", data)
        return [
            Hit(
                url=result.get("url"),
                title=plain(result.get("title")),
                snippet=plain(result.get("description")),
                published=result.get("page_age"),
            )
            for result in (found.get("results", []) if data.get("type") else found["results"])
        ]
