"""A page as nested boxes of text lines, made in one pass over its visible elements."""

from dataclasses import dataclass, field

from lxml.html import HtmlElement

from mcp_tools.pages import furniture
from mcp_tools.pages.text import weight

_UNSEEN = frozenset(
    """head title script style noscript template svg canvas iframe object embed video audio select
    button input textarea label img picture source map rt rp annotation""".split()
)
_INLINE = frozenset(
    """a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q ruby s
    samp small span strike strong sub sup time tt u var wbr link meta math mi mn mo mrow
    semantics""".split()
)


@dataclass(slots=True)
class Line:
    text: str
    size: int
    linked: int
    """How much of `size` is the text of links."""


@dataclass(slots=True, eq=False)
class Box:
    element: HtmlElement
    tag: str
    standing: float
    parts: list["Box | Line"] = field(default_factory=list)

    def lines(self) -> list[Line]:
        found = []
        for part in self.parts:
            found += part.lines() if isinstance(part, Box) else [part]
        return found


def outline(element: HtmlElement, in_link: bool = False) -> Box:
    tag = str(element.tag)
    box = Box(element, tag, furniture.standing(element))
    if tag == "pre":
        if (code := element.text_content().strip("\n")).strip():
            box.parts.append(Line(code, len(code), 0))
        return box
    run = _Run(box)
    run.read(element, in_link)
    run.end_line()
    return box


class _Run:
    """The inline text that is being gathered for a box."""

    __slots__ = ("box", "linked", "pieces")

    def __init__(self, box: Box) -> None:
        self.box = box
        self.pieces: list[str] = []
        self.linked = 0

    def read(self, element: HtmlElement, in_link: bool) -> None:
        self._add(element.text, in_link)
        for child in element:
            tag = child.tag
            if tag == "br":
                self.end_line()
            elif tag in _UNSEEN or (tag != "body" and furniture.is_hidden(child)):
                pass
            elif tag in _INLINE or self._is_inline_widget(child):
                if not self._is_aside(child):
                    self.read(child, in_link or (tag == "a" and "href" in child.attrib))
            else:
                self.end_line()
                if (inner := outline(child, in_link)).parts:
                    self.box.parts.append(inner)
            self._add(child.tail, in_link)

    def _is_inline_widget(self, element: HtmlElement) -> bool:
        """An element of the site's own invention inside a paragraph, such as a stock ticker."""
        return self.box.tag == "p" and "-" in str(element.tag)

    def _is_aside(self, element: HtmlElement) -> bool:
        """Inline furniture, such as a caption or a pop-up card, unless it is part of a sentence."""
        if element.tag != "span" or furniture.standing(element) == furniture.PLAIN:
            return False
        if (element.tail or "").strip() or any(map(str.strip, self.pieces)):
            first = element[0] if len(element) else None
            if first is None or len(element.text_content()) < 80:
                return False
            if first.tag == "a" and not (element.text or "").strip():
                self._add(first.text_content(), True)
            return True
        return len(element.text_content()) < 600

    def _add(self, text: str | None, in_link: bool) -> None:
        if text:
            self.pieces.append(text)
            if in_link:
                self.linked += weight(" ".join(text.split()))

    def end_line(self) -> None:
        if self.pieces:
            if text := " ".join("".join(self.pieces).split()).strip("\u200b\ufeff"):
                self.box.parts.append(Line(text, weight(text), self.linked))
            self.pieces, self.linked = [], 0
