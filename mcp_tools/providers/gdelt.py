"""GDELT's DOC 2.0 article list: keyless, slow to allow calls, and without snippets."""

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
_LONGEST_WORD = 40
# It refuses a word of under three letters, so the commonest are written out.
_IN_FULL = {
    "US": '"United States"', "UK": '"United Kingdom"', "EU": '"European Union"',
    "UN": '"United Nations"', "AI": '"artificial intelligence"',
}  # fmt: skip
_LANGUAGES = {
    "ar": "arabic", "de": "german", "en": "english", "es": "spanish", "fr": "french",
    "hi": "hindi", "id": "indonesian", "it": "italian", "ja": "japanese", "ko": "korean",
    "nl": "dutch", "pl": "polish", "pt": "portuguese", "ru": "russian", "sv": "swedish",
    "tr": "turkish", "uk": "ukrainian", "zh": "chinese",
}  # fmt: skip


class Gdelt(WebProvider):
    name = "gdelt"
    rate = Rate(1, 5)
    slowness = 2

    def call(self, query: Query) -> Call:
        terms = _terms(query.text)
        if not terms:
            raise ToolError("refused", "It needs a word of three letters or more.")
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


def _terms(text: str) -> list[str]:
    """Turn a query into terms that GDELT accepts, without losing short names such as G7 or Xi."""
    undotted = re.sub(r"\b([A-Z])\.([A-Z])\b", r"\1\2", text)
    words = [
        _IN_FULL.get(word, word[:_LONGEST_WORD])
        for word in content_words(undotted)
        if len(word) > 2 or not word.islower() or not word.isalpha()
    ]
    terms: list[str] = []
    short: list[str] = []
    for word in words[:_MOST_WORDS]:
        # A short word is accepted in a quoted phrase, so it joins the word after it.
        if len(word) < 3:
            short.append(word)
        else:
            terms.append(_phrase([*short, word]) if short else word)
            short = []
    if short and (terms or len(short) > 1):
        terms[-1:] = [_phrase([*terms[-1:], *short])]
    return terms


def _phrase(words: list[str]) -> str:
    return '"' + " ".join(word.strip('"') for word in words) + '"'
