"""Find the box that holds a page's story: the most prose with the least else."""

from dataclasses import dataclass

from mcp_tools.pages.furniture import FURNITURE, PLAIN
from mcp_tools.pages.outline import Box, Line

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
TEXT_TAGS = {"p", "ul", "ol", "li", "dl", "blockquote", "pre", "table", *HEADINGS}
# A line shorter than this is more likely a label than prose.
_LABEL_SIZE = 30
_MAIN_SHARE = 0.8


@dataclass(slots=True)
class _Tally:
    prose: float = 0
    clutter: float = 0
    has_title: bool = False


def story_box(page: Box, title: str) -> Box:
    tallies: dict[Box, _Tally] = {}
    _tally(page, title, tallies)
    best, best_score = page, 0.0
    queue = [(page, PLAIN)]
    while queue:
        box, factor = queue.pop()
        tally = tallies[box]
        if (score := (tally.prose - tally.clutter) * factor) > best_score:
            best, best_score = box, score
        queue += [
            (part, min(factor, part.standing))
            for part in box.parts
            if isinstance(part, Box) and part.tag != "p"
        ]
    return _narrowed(best, tallies)


def _tally(box: Box, title: str, tallies: dict[Box, _Tally]) -> _Tally:
    total = tallies[box] = _Tally()
    teasers = _teasers(box)
    for part in box.parts:
        if isinstance(part, Line):
            if box.tag in HEADINGS:
                total.has_title |= box.tag == "h1" and part.size > 15 and part.text[:30] in title
            elif part.linked * 2 > part.size:
                total.clutter += part.size * 0.5
            elif part.size > _LABEL_SIZE:
                total.prose += part.size - part.linked - _LABEL_SIZE / 2
            else:
                total.prose += part.size * (0.5 if box.tag in ("p", "td", "li") else 0.1)
            continue
        inner = _tally(part, title, tallies)
        total.has_title |= inner.has_title
        if part in teasers and not inner.has_title:
            part.standing = min(part.standing, FURNITURE)
        # Wrappers of the whole page have names such as "sidebar-right" too.
        if inner.has_title and inner.prose > (500 if "head" in _names(part) else 100):
            part.standing = PLAIN
        if part.standing == PLAIN:
            total.prose += inner.prose
            total.clutter += inner.clutter
    return total


def _names(box: Box) -> str:
    return f"{box.tag} {box.element.get('class', '')}".lower()


def _teasers(box: Box) -> list[Box]:
    """Three or more boxes in a row that each open with a linked headline and say little more."""
    if len(box.parts) < 3:
        return []
    cards = [p for p in box.parts if isinstance(p, Box) and p.tag != "p" and _is_card(p)]
    return cards if len(cards) >= 3 else []


def _is_card(box: Box) -> bool:
    if box.tag not in ("div", "li", "article") or len(box.parts) > 6:
        return False
    lines = box.lines()
    return (
        1 < len(lines) < 9
        and any(line.size > 20 and line.linked >= line.size * 0.9 for line in lines[:3])
        and sum(line.size for line in lines) < 700
    )


def _narrowed(box: Box, tallies: dict[Box, _Tally]) -> Box:
    """Step inside while one box has nearly all the prose, and no paragraphs stand beside it."""
    while True:
        boxes = [part for part in box.parts if isinstance(part, Box) and part.standing == PLAIN]
        main = max(boxes, key=lambda part: tallies[part].prose, default=None)
        if main is None or (main.tag in TEXT_TAGS and main.tag != "table"):
            return box
        whole, inner = tallies[box].prose, tallies[main].prose
        declared = main.element.get("itemprop") == "articleBody"
        if inner <= whole * (0.5 if declared else _MAIN_SHARE):
            return box
        kind = main.element.get("class")
        beside = [p for p in boxes if p is not main and tallies[p].prose > 60]
        if any(p.tag == main.tag and kind and p.element.get("class") == kind for p in beside):
            return box
        has_title = tallies[box].has_title and not tallies[main].has_title
        loose_text = any(isinstance(p, Line) and p.size - p.linked > 100 for p in box.parts)
        if not (declared or has_title) and (loose_text or any(p.tag == "p" for p in beside)):
            return box
        box = main
