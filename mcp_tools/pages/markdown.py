"""Write trafilatura's tree as Markdown without inline markup, so that quotes stay verbatim."""

import re
from collections.abc import Iterator, Mapping
from unicodedata import normalize

from lxml.etree import _Element

from mcp_tools.pages.text import weight

_BLOCKS = {"p", "head", "list", "item", "quote", "table", "row", "cell", "div", "body"}
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_SENTENCE_END = re.compile(r"[.!?…。！？:][\"'”’»)\]]*$")
_LABEL = re.compile(
    r"\W*(advertisement|advertising|anzeige|werbung|publicit[éeà]|publicidade?|pubblicità|sponsored"
    r"|(story|article) continues below\b.{0,20}|loading"
    r"|share( this.{0,10})?|tweet|print|comments?)\W*",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(r"©|ⓒ|^copyright\b|all rights reserved", re.IGNORECASE)


def story_blocks(story: _Element, title: str, linked: Mapping[str, int]) -> list[str]:
    """Return the story's blocks. `linked` tells how much of a line of the page is links."""
    blocks = [
        block
        for block in _blocks(story)
        if (line := block.lstrip("# ")) != title and not _is_clutter(line, linked.get(line, 0))
    ]
    start = next((n for n, block in enumerate(blocks) if not block.startswith("#")), len(blocks))
    # Above the first paragraph stand the title and its kicker; below the last, widgets' headings.
    blocks = blocks[start:]
    while len(blocks) > 1 and (
        blocks[-1].startswith("#") or (len(blocks[-1]) < 200 and _SMALL_PRINT.search(blocks[-1]))
    ):
        blocks.pop()
    return blocks


def has_prose(blocks: list[str]) -> bool:
    """Whether there is more than labels and buttons."""
    return any(weight(block) > 80 or _SENTENCE_END.search(block) for block in blocks)


def _blocks(box: _Element) -> Iterator[str]:
    text = box.text or ""
    for child in box:
        is_code_block = child.tag == "code" and "\n" in _raw_text(child).strip()
        if child.tag in _BLOCKS or child.tag == "lb" or is_code_block:
            yield from filter(None, [_line(text), *_rendered(child)])
            text = ""
        else:
            text += _raw_text(child)
        text += child.tail or ""
    yield from filter(None, [_line(text)])


def _line(text: str) -> str:
    """Put text on one line, without the invisible marks that would spoil a quotation."""
    if not text.isascii():
        text = normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def _is_clutter(text: str, linked: int) -> bool:
    if len(text) < 60 and _LABEL.fullmatch(text):
        return True
    if linked < len(text) * 0.5 or "://" in text or "www." in text:
        return False
    # A sentence that is mostly links is still a sentence; "Read more: a headline" is not.
    labelled = ":" in text[:25] or "：" in text[:25]
    return labelled or not _SENTENCE_END.search(text)


def _rendered(box: _Element) -> Iterator[str]:
    if box.tag == "head":
        level = re.sub(r"\D", "", box.get("rend", "")) or "2"
        if text := " ".join(_blocks(box)):
            yield f"{'#' * int(level[0])} {text}"
    elif box.tag == "list":
        items = filter(None, ("\n".join(_blocks(item)).replace("\n", "\n  ") for item in box))
        is_numbered = box.get("rend") == "ol"
        marked = (f"{f'{n}.' if is_numbered else '-'} {item}" for n, item in enumerate(items, 1))
        yield "\n".join(marked)
    elif box.tag == "code" or box.get("rend") == "pre":
        yield "```\n" + _raw_text(box).strip("\n") + "\n```"
    elif box.tag == "quote":
        yield from ("> " + block.replace("\n", "\n> ") for block in _blocks(box))
    elif box.tag == "table":
        yield from _table(box)
    else:
        yield from _blocks(box)


def _table(table: _Element) -> Iterator[str]:
    rows = [[_cell(cell) for cell in row.iterchildren("cell")] for row in table.iter("row")]
    filled = [[cell for cell in row if cell] for row in rows]
    # Older sites lay out the whole story in a table.
    if sum(len(row) > 1 for row in filled) < 1 + (len(rows) < 2) or any(
        len(cell) > 400 for row in rows for cell in row
    ):
        yield from _blocks(table)
        return
    width = max(map(len, rows))
    if width > 2 and rows[0][:1] == filled[0] and len(rows) > 2:
        yield rows.pop(0)[0]  # Its caption.
    rows = [row + [""] * (width - len(row)) for row in rows]
    rows.insert(1, ["---"] * width)
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: _Element) -> str:
    return _line(_raw_text(cell)).replace("|", "\\|")


def _raw_text(element: _Element) -> str:
    """Return the text inside, with a line break between its blocks."""
    parts = [element.text or ""]
    for child in element:
        gap = "\n" if child.tag == "lb" or child.tag in _BLOCKS else ""
        parts += [gap, _raw_text(child), gap if child.tag != "lb" else "", child.tail or ""]
    return "".join(parts)
