"""GDELT's DOC 2.0 article list: keyless, slow to allow calls, and without snippets."""

import dataclasses
import json
import re
from datetime import UTC, datetime

from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Hit
from mcp_tools.providers.web import Call, Throttled, WebProvider, endpoint, refusal
from mcp_tools.query import Query
from mcp_tools.words import content_words
from news_common.guard import Reply
from news_common.pacing import Rate
from news_common.text import one_line

# Every word must match, so a long query finds nothing.
_MOST_WORDS = 6
_LANGUAGES = {
    "ar": "arabic", "de": "german", "en": "english", "es": "spanish", "fr": "french",
    "hi": "hindi", "id": "indonesian", "it": "italian", "ja": "japanese", "ko": "korean",
    "nl": "dutch", "pl": "polish", "pt": "portuguese", "ru": "russian", "sv": "swedish",
    "tr": "turkish", "uk": "ukrainian", "zh": "chinese",
}  # fmt: skip


class Gdelt(WebProvider):
    name = "gdelt"
    rate = Rate(1, 5)

    def call(self, query: Query) -> Call:
        # It refuses short words and stray punctuation.
        words = [word for word in content_words(query.text) if len(word) >= 3]
        if not words:
            raise ToolError("refused", "It needs a word of three letters or more.")
        terms = [dataclasses.replace(query, text=" ".join(words)).shortened(120, _MOST_WORDS)]
        if 0 < len(query.include_domains) <= 4:
            domains = " OR ".join(f"domain:{domain}" for domain in query.include_domains)
            terms.append(f"({domains})" if " OR " in domains else domains)
        if query.language in _LANGUAGES:
            terms.append(f"sourcelang:{_LANGUAGES[query.language]}")
        parameters: dict[str, object] = {
            "query": " ".join(terms),
            "mode": "artlist",
            "format": "json",
            "sort": "hybridrel",
            "maxrecords": query.count * 2,
        }
        if query.start:
            parameters["startdatetime"] = f"{query.start:%Y%m%d}000000"
        if query.start or query.end:
            parameters["enddatetime"] = f"{query.end or datetime.now(UTC):%Y%m%d}235959"
        return Call(endpoint(self.settings.gdelt_url, "/api/v2/doc/doc"), parameters)

    def hits(self, reply: Reply) -> list[Hit]:
        text = reply.body.decode("utf-8-sig", "replace").strip()
        if reply.status != 200:
            raise refusal(reply, None if text.startswith("<") else text)
        if not text.startswith("{"):
            # Refusals are prose with status 200.
            if "limit requests" in text.lower():
                raise Throttled(one_line(text, 200))
            raise ToolError("refused", one_line(text, 200) or "Its reply was empty.")
        try:
            # Titles come with raw control characters and stray backslashes.
            mended = re.sub(r'\\(["\\/bfnrt]|u[0-9a-fA-F]{4})|\\', lambda m: m[1] and m[0], text)
            articles = json.loads(mended, strict=False).get("articles", [])
        except ValueError as error:
            raise ToolError("bad_reply", "Its JSON was malformed.") from error
        return [
            Hit(url=item.get("url"), title=item.get("title"), published=item.get("seendate"))
            for item in articles
        ]
