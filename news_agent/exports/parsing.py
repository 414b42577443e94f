"""An answer's Markdown as blocks of the document model."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token

from news_agent.contract.answers import Claim
from news_agent.exports.characters import printable, web_link
from news_agent.exports.document import (
    Block,
    Bullets,
    Cite,
    Code,
    Heading,
    Inline,
    Line,
    Mark,
    Paragraph,
    Quote,
    Span,
    Table,
)
from news_agent.exports.ties import tie
from news_agent.text.marks import ANY_MARK, MARK_NAMES


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return web_link(url) is not None


# With no references, `[3][4]` is never a link. With no `text_join`, an escaped bracket stays
# a token of its own, so a quoted `\[3\]` is never a citation.
_MARKDOWN = _Markdown("commonmark", {"html": False}).enable("table")
_MARKDOWN.disable(["reference", "text_join"])
_BRACKETED = re.compile(rf"(\[[0-9, ]{{1,40}}\]|{ANY_MARK.pattern})")


def parse(
    markdown: str, claims: Sequence[Claim], source_ids: Mapping[int, int], language: str
) -> list[Block]:
    """`source_ids` gives the document's number for each source that the text may cite."""
    return _Parser(markdown, claims, source_ids, language).blocks()


def without_markup(sentence: str) -> str:
    tokens = _MARKDOWN.parseInline(printable(sentence))[0].children or []
    # Emphasis may open in one sentence and close in the next.
    texts = (
        token.content.replace("**", "") if token.type == "text" else token.content
        for token in tokens
    )
    return printable("".join(texts))


class _Parser:
    def __init__(
        self, markdown: str, claims: Sequence[Claim], source_ids: Mapping[int, int], language: str
    ) -> None:
        self._language = language
        self._source_ids = {str(old): new for old, new in source_ids.items()}
        self._tokens = iter(_MARKDOWN.parse(markdown))
        self._claims = sorted((c for c in claims if c.start is not None), key=_start)
        line_ends = [match.end() for match in re.finditer(r"\r\n?|\n", markdown)]
        self._claim_lines = [bisect_right(line_ends, _start(claim)) for claim in self._claims]

    def blocks(self) -> list[Block]:
        """Reads up to the token that closes the enclosing block."""
        blocks: list[Block] = []
        for token in self._children():
            match token.type:
                case "heading_open":
                    blocks.append(Heading(int(token.tag[1]), self._lines(token)[0]))
                case "paragraph_open":
                    blocks.append(Paragraph(self._lines(token)[0]))
                case "bullet_list_open" | "ordered_list_open":
                    first = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                    blocks.append(Bullets([self.blocks() for _ in self._children()], first))
                case "blockquote_open":
                    blocks.append(Quote(self.blocks()))
                case "table_open":
                    rows = [self._lines(row) for _ in self._children() for row in self._children()]
                    blocks.append(Table(rows[0], rows[1:]))
                case "fence" | "code_block":
                    blocks.append(Code("\n".join(map(printable, token.content.splitlines()))))
        return blocks

    def _children(self) -> Iterator[Token]:
        for token in self._tokens:
            if token.nesting == -1:
                return
            yield token

    def _lines(self, opening: Token) -> list[Line]:
        """The one line of a paragraph or a heading, or the cells of a row."""
        cells = []
        for token in self._tokens:
            if token.type == "inline":
                cells.append(self._inlines(token))
            elif token.level == opening.level:
                break
        first, last = (bisect_left(self._claim_lines, line) for line in opening.map or (0, 0))
        return tie(cells or [[]], self._claims[first:last], self._language)

    def _inlines(self, inline: Token) -> list[Inline]:
        parts: list[Inline] = []
        styles = [Span("")]
        for token in inline.children or []:
            style = styles[-1]
            match token.type:
                case "strong_open":
                    styles.append(replace(style, bold=True))
                case "em_open":
                    styles.append(replace(style, italic=True))
                case "link_open":
                    styles.append(replace(style, link=web_link(str(token.attrs["href"]))))
                case "strong_close" | "em_close" | "link_close":
                    styles.pop()
                case "softbreak" | "hardbreak":
                    parts.append(replace(style, text=" "))
                case "text":
                    for piece in filter(None, _BRACKETED.split(printable(token.content))):
                        parts += self._bracketed(piece) or [replace(style, text=piece)]
                case _:
                    code = token.type == "code_inline"
                    parts.append(replace(style, text=printable(token.content), code=code))
        return parts

    def _bracketed(self, piece: str) -> list[Inline]:
        if piece in MARK_NAMES:
            return [Mark(MARK_NAMES[piece], self._language)]
        numbers = piece[1:-1].replace(",", " ").split() if _BRACKETED.fullmatch(piece) else []
        if all(number in self._source_ids for number in numbers):
            return [Cite(self._source_ids[number]) for number in numbers]
        return []


def _start(claim: Claim) -> int:
    return claim.start or 0
