"""A story's box as Markdown blocks, without inline markup, so that quotes stay verbatim."""

import re
from collections.abc import Iterator

from mcp_tools.pages.body import HEADINGS
from mcp_tools.pages.furniture import PLAIN
from mcp_tools.pages.outline import Box, Line
from mcp_tools.pages.text import weight

_SENTENCE_END = re.compile(r"[.!?…。！？:][\"'”’»)\]]*$")
_LABEL = re.compile(
    r"\W*(advertisement|advertising|anzeige|werbung|publicit[éeà]|publicidade?|pubblicità|sponsored"
    r"|(story|article) continues below\b.{0,20}|loading"
    r"|share( this.{0,10})?|tweet|print|comments?)\W*",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(r"©|ⓒ|^copyright\b|all rights reserved", re.IGNORECASE)


def story_blocks(story: Box, title: str) -> list[str]:
    blocks = [block for block in _blocks(story) if block.lstrip("# ") != title]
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


def _blocks(box: Box, keep_links: bool = False) -> Iterator[str]:
    for part in box.parts:
        if isinstance(part, Line):
            if keep_links or not _is_clutter(part):
                yield part.text
        elif part.standing == PLAIN or _holds_embedded_post(part):
            yield from filter(None, _rendered(part, keep_links))


def _holds_embedded_post(box: Box) -> bool:
    names = box.element.get("class", "").lower()
    return "social" in names and box.element.find(".//blockquote") is not None


def _is_clutter(line: Line) -> bool:
    if line.size < 60 and _LABEL.fullmatch(line.text):
        return True
    if line.text.startswith("<") and line.text.endswith(">") and '="' in line.text:
        return True  # Markup that the site escaped by mistake.
    if line.linked < line.size * 0.5 or "://" in line.text or "www." in line.text:
        return False
    # A sentence that is mostly links is still a sentence; "Read more: a headline" is not.
    labelled = ":" in line.text[:25] or "：" in line.text[:25]
    return labelled or line.linked > line.size * 0.95 or not _SENTENCE_END.search(line.text)


def _rendered(box: Box, keep_links: bool) -> Iterator[str]:
    if box.tag in HEADINGS:
        # A heading may link to itself; one that links elsewhere is another story's.
        anchored = any(a.get("href", "#").startswith("#") for a in box.element.iter("a"))
        if text := " ".join(_blocks(box, keep_links=anchored)):
            yield f"{'#' * int(box.tag[1])} {text}"
    elif box.tag in ("ul", "ol"):
        items = filter(None, ("\n  ".join(_item(part)) for part in box.parts))
        marks = ((f"{n}." if box.tag == "ol" else "-", item) for n, item in enumerate(items, 1))
        yield "\n".join(f"{mark} {item}" for mark, item in marks)
    elif box.tag == "blockquote":
        yield from ("> " + block.replace("\n", "\n> ") for block in _blocks(box, keep_links=True))
    elif box.tag == "pre":
        yield f"```\n{box.lines()[0].text}\n```"
    elif box.tag == "table":
        yield from _table(box)
    elif (
        box.tag != "figure"
        or next(box.element.iter("table", "blockquote", "pre"), None) is not None
    ):
        yield from _blocks(box, keep_links)


def _item(part: Box | Line) -> list[str]:
    if isinstance(part, Line):
        return [part.text]
    return "\n".join(_blocks(part)).splitlines() if part.standing == PLAIN else []


def _table(table: Box) -> Iterator[str]:
    lines = table.lines()
    rows = [_cells(row) for row in _rows(table)]
    # Older sites lay out the whole story in a table.
    is_layout = len(rows) < 2 or table.element.find(".//table") is not None
    if is_layout or max(line.size for line in lines) > 400 or max(map(len, rows)) < 2:
        yield from _blocks(table)
    elif sum(line.linked for line in lines) < 0.9 * sum(line.size for line in lines):
        width = max(map(len, rows))
        rows[0] += [""] * (width - len(rows[0]))
        rows.insert(1, ["---"] * width)
        yield from (_text(part) for part in table.parts if getattr(part, "tag", "") == "caption")
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _rows(box: Box) -> Iterator[Box]:
    for part in box.parts:
        if isinstance(part, Box):
            yield from [part] if part.tag == "tr" else _rows(part)


def _cells(row: Box) -> list[str]:
    """With the empty ones, which have no box, so that figures stay under their headings."""
    texts = {part.element: _text(part) for part in row.parts if isinstance(part, Box)}
    return [texts.get(cell, "") for cell in row.element if cell.tag in ("td", "th")]


def _text(part: Box | Line) -> str:
    lines = part.lines() if isinstance(part, Box) else [part]
    return " ".join(line.text for line in lines).replace("|", "\\|")
