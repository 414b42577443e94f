"""Let through only the citations and links that we can vouch for, however the text is chunked."""

import re
from collections.abc import Iterable, Sequence

from news_agent.evidence.documents import Document
from news_agent.evidence.filtering.addresses import Addresses, KnownUrls, escape_url
from news_agent.evidence.filtering.markup import Markup, is_mark
from news_agent.evidence.filtering.source_lists import SourceLists

__all__ = ["INVISIBLE", "TextFilter", "inert", "is_mark", "link"]

# Controls, zero-width spaces, direction overrides and tag characters. Joiners are real spelling.
INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
_EMPHASIS = re.compile(r"[\\*`|]|~(?=~)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_OPENER = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>]|[-+=](?![\w$])))")


class TextFilter:
    """Holds back only what may be the start of a citation, a link, a tag or a source list."""

    def __init__(self, documents: Sequence[Document] = (), allowed_urls: Iterable[str] = ()):
        sources = [document.source for document in documents]
        urls = KnownUrls([*allowed_urls, *(source.url for source in sources if source.url)])
        self._stages = (
            SourceLists([source.title for source in sources]),
            Markup({source.id for source in sources}, urls),
            Addresses(urls),
        )

    def feed(self, chunk: str, *, last: bool = False) -> str:
        text = INVISIBLE.sub("", chunk)
        for stage in self._stages:
            text = stage.feed(text, last=last)
        return text


def inert(text: str) -> str:
    """Page text as one line of Markdown that holds no link, image, HTML, citation or emphasis."""
    line = INVISIBLE.sub("", " ".join(text.split()))
    nothing = KnownUrls([])
    for stage in (Markup(set(), nothing), Addresses(nothing)):
        line = stage.feed(line, last=True)
    return _BLOCK_OPENER.sub(r"\g<0>\\", _EMPHASIS.sub(r"\\\g<0>", line.strip()))


def link(label: str, url: str) -> str:
    """A Markdown link whose label and address may both come from a page."""
    text = inert(label).replace("[", "(").replace("]", ")")
    if not url.lower().startswith(("http://", "https://")):
        return text
    return f"[{text or 'link'}]({escape_url(url)})"
