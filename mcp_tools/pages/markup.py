"""Turn what a page says by markup alone into plain text, before its story is extracted.

An extractor keeps words and drops tags, which would bring back a retracted figure, read 5³ as 53
and slide a table's cells under the wrong heading.
"""

import re
from copy import deepcopy
from functools import lru_cache

from lxml.etree import strip_elements
from lxml.html import HtmlElement

from mcp_tools.pages.text import prose_in, replace_with_text, text_of

HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)
_STRIKING_STYLE = re.compile(r"text-decoration[\w-]*:[^;}]*line-through", re.IGNORECASE)
_HIDING_CLASSES = {"hidden", "hide", "sr-only", "visually-hidden", "visuallyhidden", "d-none",
                   "screen-reader-text", "element-invisible"}  # fmt: skip
_STRIKING_CLASSES = {"line-through", "strikethrough", "text-decoration-line-through"}
_RAISED = str.maketrans("0123456789+-−–(),", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾˒")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_WORDLESS = ("script", "style", "noscript", "svg", "meta", "link", "img", "iframe", "select")
_SHORTEST_STORY = 800
_MOST_CELLS = 20_000
_LONGEST_DATA_CELL = 400


def drop_unread(tree: HtmlElement) -> None:
    """Remove scripts, menus, hidden boxes and struck text."""
    for fallback in tree.iter("noscript"):
        if prose_in(fallback) > _SHORTEST_STORY and prose_in(fallback) * 2 > prose_in(tree):
            fallback.tag = "div"  # The page as it is shown to a reader who runs no scripts.
    struck = selectors_styled(tree, _STRIKING_STYLE)
    strip_elements(tree, *_WORDLESS, with_tail=False)
    for frame in list(tree.iter("nav", "footer")):
        # An unclosed one holds the rest of the page.
        if frame.find(".//h1") is None and prose_in(frame) < _SHORTEST_STORY:
            frame.drop_tree()
    for element in tree.xpath("body/descendant::*"):
        classes, style = element.get("class", ""), element.get("style", "")
        # React streams a page's parts in hidden boxes, and moves them into place at once.
        is_hidden = element.get("hidden") is not None and element.get("id", "")[:2] != "S:"
        is_struck = element.tag in ("del", "s", "strike") or is_selected(element, struck)
        if is_struck or (
            (is_hidden or _hides_or_strikes(classes, style)) and not _fades_in(element)
        ):
            if element.tag in ("td", "th"):
                del element[:]  # The cell stays, so that its neighbours keep their columns.
                element.text = None
            else:
                element.drop_tree()


def selectors_styled(tree: HtmlElement, style: re.Pattern[str]) -> set[str]:
    """List the selectors to which the page's own style sheets give a style, on every screen."""
    sheets = (sheet.text for sheet in tree.iter("style") if sheet.text and style.search(sheet.text))
    rules = (rule.partition("{") for sheet in sheets for rule in sheet.split("}"))
    return {
        selector.strip()
        for selectors, _, declared in rules
        if "{" not in declared and style.search(declared)
        for selector in selectors.split(",")
    }


def is_selected(element: HtmlElement, selectors: set[str]) -> bool:
    """Tell whether a selector names just the element's id or class, with or without its tag."""
    if not selectors:
        return False
    names = [f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())]
    return any(name in selectors or f"{element.tag}{name}" in selectors for name in names)


def keep_values(tree: HtmlElement) -> None:
    """Write out raised and lowered figures, dates in sentences, and merged cells."""
    for raised in list(tree.iter("sup")):
        _write_raised(raised)
    for lowered in list(tree.iter("sub")):
        if _text_before(lowered)[-1:].isdigit():
            replace_with_text(lowered, lowered.text_content().translate(_LOWERED))
    # trafilatura deletes <time>, even from the middle of a sentence.
    for time in tree.xpath("//p//time | //td//time | //li/time | //h2/time | //h3/time"):
        time.tag = "span"
        time.attrib.clear()
    for table in tree.xpath("//table[not(.//table)][.//*[@rowspan or @colspan]]"):
        _unmerge_cells(table)


@lru_cache(maxsize=4096)
def _hides_or_strikes(classes: str, style: str) -> bool:
    # "hidden md:block" and "d-none d-md-block" hide on small screens only.
    is_shown = ":" in classes or "-block" in classes or "-flex" in classes
    names = _STRIKING_CLASSES if is_shown else _STRIKING_CLASSES | _HIDING_CLASSES
    is_styled = HIDING_STYLE.search(style) or _STRIKING_STYLE.search(style)
    return bool(is_styled) or not names.isdisjoint(classes.split())


def _fades_in(box: HtmlElement) -> bool:
    """Whether it holds the whole page, which some sites hide until a script has laid it out."""
    if box.find(".//h1") is None:
        return False
    return prose_in(box) * 2 > prose_in(box.getroottree().getroot())


def _write_raised(raised: HtmlElement) -> None:
    text, after = text_of(raised), raised.getnext()
    is_link = raised.xpath("boolean((.//a | parent::a)[contains(@href, '#')])")
    if (is_link and len(text) < 8) or re.fullmatch(r"(\[\w{1,4}\] ?)+", text):
        raised.drop_tree()  # A footnote's mark.
    elif after is not None and after.tag == "sub" and (raised.tail or "").strip() in ("/", "⁄"):
        raised.tail = None
        replace_with_text(after, f" {text}/{text_of(after)}")
        raised.drop_tree()
    elif re.fullmatch(r"[\d+\-−–(), ]+", text):
        replace_with_text(raised, raised.text_content().translate(_RAISED))
    elif re.search(r"\d", text) and _text_before(raised)[-1:].isdigit():
        replace_with_text(raised, f"^({text})")


def _text_before(element: HtmlElement) -> str:
    return str(element.xpath("string(preceding::text()[1])"))


def _unmerge_cells(table: HtmlElement) -> None:
    """Repeat a merged cell in each row and column that it covers, so that a row reads alone."""
    if any(len(text_of(cell)) > _LONGEST_DATA_CELL for cell in table.iter("td")):
        return  # It lays out the page.
    from_above: dict[int, tuple[HtmlElement, int]] = {}
    section, room = None, _MOST_CELLS
    for row in list(table.iter("tr")):
        if row.getparent() is not section:
            from_above, section = {}, row.getparent()
        own = [cell for cell in row if cell.tag in ("td", "th")]
        is_banner = len(own) == 1 and not from_above
        cells: list[HtmlElement] = []
        while own or any(column >= len(cells) for column in from_above):
            if len(cells) in from_above:
                cell, rows = from_above.pop(len(cells))
                covered = [deepcopy(cell)]
            elif own:
                cell = own.pop(0)
                rows, columns = _span(cell, "rowspan") or _MOST_CELLS, _span(cell, "colspan")
                covered = [cell, *(deepcopy(cell) for _ in range(0 if is_banner else columns - 1))]
            else:
                rows, covered = 1, [row.makeelement("td")]
            for cell in covered:
                if rows > 1:
                    from_above[len(cells)] = cell, rows - 1
                cells.append(cell)
        row[:] = cells
        if (room := room - len(cells)) < 0:
            return


def _span(cell: HtmlElement, attribute: str) -> int:
    """Take a span off a cell, and return it."""
    digits = re.match(r"\s*([0-9]{1,2})", cell.attrib.pop(attribute, ""))
    return int(digits[1]) if digits else 1
