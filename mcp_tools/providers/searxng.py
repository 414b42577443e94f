"""The operator's SearXNG instance."""

from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Hit, Resources
from mcp_tools.providers.web import Call, WebProvider, endpoint, json_of, plain, refusal
from mcp_tools.query import Query
from news_common.files import ConfigError
from news_common.guard import Reply
from news_common.pacing import Rate
from news_common.text import one_line, storable


class Searxng(WebProvider):
    name = "searxng"
    rate = Rate(15, 20)

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        if not self.settings.searxng_url:
            raise ConfigError("The searxng provider needs NEWS_TOOLS_SEARXNG_URL.")
        self._url = endpoint(self.settings.searxng_url, "/search")

    def call(self, query: Query) -> Call:
        # These prefixes would choose an engine, a language or a time-out.
        text = " ".join(word.lstrip("!:<") for word in query.shortened(400).split())
        # No `time_range`: it silently skips the engines that lack one, Google News among them.
        parameters: dict[str, object] = {
            "q": text + query.site_operator(),
            "format": "json",
            "categories": "general" if query.general else "news",
        }
        if query.language:
            parameters["language"] = query.language
        return Call(self._url, parameters)

    def hits(self, reply: Reply) -> list[Hit]:
        if reply.status == 403:
            raise ToolError("refused", "HTTP 403: add json to search.formats in its settings.yml.")
        if reply.status != 200:
            raise refusal(reply)
        data = json_of(reply)
        if not data["results"] and (down := data.get("unresponsive_engines")):
            engines = ", ".join(f"{engine[0]} ({engine[1]})" for engine in down)
            raise ToolError("provider_error", one_line(storable(f"No reply from {engines}."), 200))
        return [
            Hit(
                url=result.get("url"),
                title=plain(result.get("title")),
                snippet=plain(result.get("content")),
                published=result.get("publishedDate"),
            )
            for result in data["results"]
        ]
