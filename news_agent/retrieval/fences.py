"""Put untrusted text in a prompt so that it cannot pass for anything but data."""

import re
from collections.abc import Iterable

from news_agent.retrieval.documents import Document
from news_agent.text.citations import parse_citation
from news_agent.text.filtering.markup import is_mark
from news_agent.text.markdown import INVISIBLE
from news_common.text import one_line

_TAG_OPENER = re.compile(
    r"(?:[<＜﹤]|&lt;|&#0{0,8}60;|&#x0{0,8}3c;)(?!\s{0,3}[\d$=])", re.IGNORECASE
)
_BRACKET = re.compile(r"[\[【［]([^\[\]【】［］]{1,80})[\]】］]")
_LONGEST_ATTRIBUTE = 200


def fence_sources(documents: Iterable[Document]) -> str:
    return "\n\n".join(map(_fence, documents))


def escape_for_prompt(text: str) -> str:
    """The same words, with nothing left that reads as a tag, a citation or a mark."""
    return _BRACKET.sub(_unbracket, _TAG_OPENER.sub("‹", INVISIBLE.sub("", text)))


def _unbracket(bracket: re.Match[str]) -> str:
    inside = bracket[1]
    return f"({inside})" if is_mark(inside) or parse_citation(inside) else bracket[0]


def _fence(document: Document) -> str:
    source = document.source
    attributes = {
        "id": str(source.id),
        "publisher": source.publisher,
        "published": source.published.date().isoformat() if source.published else "unknown",
        "credibility": source.credibility,
        "title": source.title,
    }
    opening = " ".join(f'{name}="{_attribute(value)}"' for name, value in attributes.items())
    links = [f"- [{h.title}]({h.url})" for h in document.headlines if h.url not in document.text]
    text = escape_for_prompt("\n".join([document.text.strip(), *links]).strip())
    return f"<source {opening}>\n{text}\n</source>"


def _attribute(value: str) -> str:
    line = escape_for_prompt(one_line(value, _LONGEST_ATTRIBUTE))
    return line.replace('"', "'").replace("<", "‹").replace(">", "›")
