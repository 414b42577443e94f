"""Put untrusted text in Markdown so that it stays text."""

import re

from news_agent.text.filtering.addresses import Addresses, KnownUrls, escape_url
from news_agent.text.filtering.markup import Markup

# Controls, zero-width spaces, direction overrides and tag characters. Joiners are real spelling.
INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
_EMPHASIS = re.compile(r"[\\*`|]|~(?=~)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_OPENER = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>]|[-+=](?![\w$])))")
_ACTIVE = re.compile(
    r"[\\*`\[\]<]|~(?=~)|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|:(?=//)|(?<=\bwww)\.", re.IGNORECASE
)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def escape_markdown(text: str) -> str:
    """Page text as one line of Markdown that holds no link, image, HTML, citation or emphasis."""
    line = INVISIBLE.sub("", " ".join(text.split()))
    nothing = KnownUrls([])
    for stage in (Markup(set(), nothing), Addresses(nothing)):
        line = stage.feed(line, last=True)
    return _BLOCK_OPENER.sub(r"\g<0>\\", _EMPHASIS.sub(r"\\\g<0>", line.strip()))


def escape_verbatim(text: str) -> str:
    """Escape a user's own text so that every letter shows, and none is a link, a tag or a citation.

    Its headings, lists and tables keep their form.
    """
    return _ACTIVE.sub(r"\\\g<0>", INVISIBLE.sub("", text))


def unescaped(markdown: str) -> str:
    return _ESCAPE.sub(r"\1", markdown)


def link(label: str, url: str) -> str:
    """A Markdown link whose label and address may both come from a page."""
    text = escape_markdown(label).replace("[", "(").replace("]", ")")
    if not url.lower().startswith(("http://", "https://")):
        return text
    return f"[{text or 'link'}]({escape_url(url)})"
