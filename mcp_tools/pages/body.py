"""Find the box that holds a page's story: the most prose with the least else."""

from dataclasses import dataclass

from mcp_tools.pages.furniture import FURNITURE, PLAIN, is_named_story
from mcp_tools.pages.outline import Box, Line

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TEXT_TAGS = {"p", "ul", "ol", "li", "dl", "blockquote", "pre", *HEADINGS}
# Sizes are in characters. A line shorter than this is more likely a label than prose.
_LABEL_SIZE = 30
# This much prose is a story in its own right: more than a standfirst, a caption or a biography.
_STORY_SIZE = 800
_MAIN_SHARE = 0.8


@dataclass(slots=True)
class _Tally:
    prose: float = 0
    clutter: float = 0
    named: float = 0
    """The prose in boxes that the template itself calls the story."""
    has_title: bool = False


def story_box(page: Box, title: str) -> Box:
    tallies: dict[Box, _Tally] = {}
    _tally(page, title, tallies)
    best, best_rank = page, (False, 0.0)
    queue = [(page, PLAIN)]
    while queue:
        box, standing = queue.pop()
        score = (tallies[box].prose - tallies[box].clutter) * standing
        # No gallery or thread of comments, however long, wins against a whole story.
        if (rank := (standing == PLAIN and score > _STORY_SIZE * 1.5, score)) > best_rank:
            best, best_rank = box, rank
        queue += [(part, min(standing, part.standing)) for part in _boxes(box) if part.tag != "p"]
    while inner := _main_part(best, tallies):
        best = inner
    return best


def _boxes(box: Box) -> list[Box]:
    return [part for part in box.parts if isinstance(part, Box)]


def _tally(box: Box, title: str, tallies: dict[Box, _Tally]) -> _Tally:
    """Also corrects the standing of boxes whose contents belie their names."""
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
        elif part.standing != PLAIN and _holds_story(part, tallies):
            part.standing = PLAIN
        if part.standing == PLAIN:
            total.prose += inner.prose
            total.clutter += inner.clutter
            total.named += inner.named
    if total.prose > 100 and not total.named and not total.has_title:
        total.named = total.prose if is_named_story(box.element) else 0
    return total


def _holds_story(box: Box, tallies: dict[Box, _Tally]) -> bool:
    """Wrappers of a story have names such as "sidebar-right" and "read-more" too."""
    tally = tallies[box]
    if tally.has_title:
        is_header = "head" in f"{box.tag} {box.element.get('class', '')}".lower()
        return tally.prose > (500 if is_header else 100)
    if box.standing != FURNITURE or box.tag in ("aside", "footer") or tally.prose < _STORY_SIZE:
        return False
    while len(box.parts) == 1 and _boxes(box):
        box = _boxes(box)[0]
    paragraphs = [tallies[part].prose for part in _boxes(box) if part.tag == "p"]
    return len(paragraphs) >= 5 and sum(paragraphs) > _STORY_SIZE


def _teasers(box: Box) -> set[Box]:
    """Three or more boxes in a row that each open with a linked headline and say little more."""
    if len(box.parts) < 3:
        return set()
    cards = set(filter(_is_card, _boxes(box)))
    return cards if len(cards) >= 3 else set()


def _is_card(box: Box) -> bool:
    if box.tag not in ("div", "li", "article") or len(box.parts) > 6:
        return False
    lines = box.lines()
    return (
        1 < len(lines) < 9
        and any(line.size > 20 and line.linked >= line.size * 0.9 for line in lines[:3])
        and sum(line.size for line in lines) < 700
    )


def _main_part(box: Box, tallies: dict[Box, _Tally]) -> Box | None:
    """The one box inside that holds the whole story, if there is one."""
    boxes = [part for part in _boxes(box) if part.standing == PLAIN]
    for part in boxes:
        # Further stories may follow the one that was asked for.
        if part.tag == "article" and tallies[part].has_title and tallies[part].prose > 400:
            return part
    main = max(boxes, key=lambda part: tallies[part].prose, default=None)
    if main is None or main.tag in _TEXT_TAGS:
        return None
    whole, inner = tallies[box], tallies[main]
    named = inner.named == whole.named and inner.named > whole.prose * 0.5
    titled = inner.has_title and inner.prose > max(whole.prose * 0.6, _STORY_SIZE)
    if not (named or titled or inner.prose > whole.prose * _MAIN_SHARE):
        return None
    kind = main.element.get("class")
    beside = [part for part in boxes if part is not main and tallies[part].prose > 60]
    if kind and any((part.tag, part.element.get("class")) == (main.tag, kind) for part in beside):
        return None
    paragraphs = sum(part.tag == "p" for part in beside)
    if named or (whole.has_title and not inner.has_title):
        # One paragraph under the title is a standfirst; more are the story's start.
        return main if paragraphs < 2 else None
    loose_text = any(isinstance(p, Line) and p.size - p.linked > 100 for p in box.parts)
    return None if loose_text or paragraphs else main
