"""Markdown, written afresh from the model so that no markup from a page is live in it."""

import re
from collections.abc import Iterable
from textwrap import indent
from typing import assert_never

from news_agent.exports.audiences import running_text
from news_agent.exports.document import (
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Inline,
    Line,
    Note,
    Paragraph,
    Quote,
    Span,
    Table,
    parts_of,
)
from news_agent.exports.options import ExportOptions

_MARKUP = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{1,32};)")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>+=-]))")


def render(document: Document, options: ExportOptions) -> bytes:
    pieces = [f"# {_escaped(document.title)}", f"*{document.kicker} · {document.dateline}*"]
    pieces.append(f"**{_escaped(document.imprint)}**")
    if document.question:
        pieces.append(f"> {_paragraph(_escaped(document.question))}")
    pieces.append(_blocks(running_text(document, options)))
    if document.sources:
        entries = (
            f"- [{number}] {_inline(Span(source.title, link=source.url))}"
            f" — {_escaped(document.details(source))}"
            for number, source in document.sources.items()
        )
        pieces += [f"## {document.labels.sources}", "\n".join(entries)]
    return ("\n\n".join(pieces) + "\n").encode()


def _blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * min(block.level + 1, 6)} {_line(block.line)}"
        case Paragraph():
            return _paragraph(_line(block.line))
        case Bullets():
            items = []
            for number, item in enumerate(block.items, block.first_number or 0):
                marker = "- " if block.first_number is None else f"{number}. "
                items.append(marker + indent(_blocks(item), " " * len(marker)).lstrip())
            return "\n".join(items)
        case Quote():
            return indent(_blocks(block.blocks), "> ", lambda _: True)
        case Table():
            rows = [[_line(cell) for cell in row] for row in (block.header, *block.rows)]
            rows.insert(1, ["---"] * len(block.header))
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case Code():
            fence = "`" * (max(map(len, re.findall("`+", block.text)), default=0) + 3)
            return f"{fence}\n{block.text}\n{fence}"
        case Note():
            return f"*{block.text}*"
        case _:
            assert_never(block)


def _paragraph(text: str) -> str:
    return _BLOCK_START.sub(r"\1\\", text)


def _line(line: Line) -> str:
    text = ""
    for piece in map(_inline, parts_of(line)):
        # `!` before a link would make an image of it, and `(` or `:` after a citation a link.
        if text.endswith("!") and "](<" in piece:
            text = text[:-1] + "\\!"
        text += ("\\" if text.endswith("]") and piece.startswith(("(", ":")) else "") + piece
    return text.strip()


def _inline(part: Inline) -> str:
    if not isinstance(part, Span) or not part.text.strip():
        return part.text
    words = part.text.strip()
    before, _, after = part.text.partition(words)
    is_code = part.code and not {"`", "|"} & set(words)
    stars = "*" * (2 * part.bold + part.italic)
    text = stars + (f"`{words}`" if is_code else _escaped(words)) + stars
    return before + (f"[{text}](<{part.link}>)" if part.link else text) + after


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: "&lt;" if found[0] == "<" else "\\" + found[0], text)
