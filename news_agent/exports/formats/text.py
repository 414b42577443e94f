"""Plain text. Lines are not wrapped, so that it pastes well into mail and chat."""

from collections.abc import Iterable
from textwrap import indent
from typing import assert_never

from rich.cells import cell_len

from news_agent.exports.audiences import running_text
from news_agent.exports.document import (
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Line,
    Note,
    Paragraph,
    Quote,
    Span,
    Table,
    parts_of,
)
from news_agent.exports.options import ExportOptions

_WIDEST_RULE = 78


def render(document: Document, options: ExportOptions) -> bytes:
    pieces = [
        _underlined(document.title, "=") + f"\n{document.kicker} · {document.dateline}",
        document.imprint,
        document.question,
        _blocks(running_text(document, options)),
    ]
    if document.sources:
        pieces.append(_underlined(document.labels.sources, "-"))
    for number, source in document.sources.items():
        lines = (f"[{number}] {source.title}", document.details(source), source.url)
        pieces.append("\n    ".join(filter(None, lines)))
    return ("\n\n".join(filter(None, pieces)) + "\n").encode()


def _blocks(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading():
            return _underlined(_line(block.line), "-" if block.level == 1 else ".")
        case Paragraph():
            return _line(block.line)
        case Bullets():
            items = []
            for number, item in enumerate(block.items, block.first_number or 0):
                marker = "• " if block.first_number is None else f"{number}. "
                items.append(marker + indent(_blocks(item), " " * len(marker)).lstrip())
            return ("\n\n" if any("\n" in item for item in items) else "\n").join(items)
        case Quote():
            return indent(_blocks(block.blocks), "    ")
        case Table():
            return _table([[_line(cell) for cell in row] for row in (block.header, *block.rows)])
        case Code() | Note():
            return block.text
        case _:
            assert_never(block)


def _table(rows: list[list[str]]) -> str:
    widths = [min(max(map(cell_len, column)), _WIDEST_RULE) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    )


def _line(line: Line) -> str:
    return "".join(
        f"{part.text} <{part.link}>"
        if isinstance(part, Span) and part.link not in (None, part.text)
        else part.text
        for part in parts_of(line)
    ).strip()


def _underlined(text: str, rule: str) -> str:
    return f"{text}\n{rule * min(cell_len(text), _WIDEST_RULE)}"
