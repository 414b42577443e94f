"""Give each paragraph of a live blog its post's time, so that an old toll is seen to be old."""

import re
from collections import Counter, defaultdict
from datetime import datetime
from itertools import takewhile

from lxml.html import HtmlElement

from mcp_tools.pages.text import HEADINGS, prose_in, text_of

_STAMPS = (
    "body/descendant::*[self::time or @class[contains(., 'time') or contains(., 'Time')]]"
    "[not(.//time or .//p or ancestor::aside)]"
)
_INTRODUCTION = "preceding::p[preceding::h1][not(ancestor::aside|ancestor::nav|ancestor::figure)]"
_LONGEST_INTRODUCTION = 800
# A post's own heading may link to the post, by a fragment or a query.
_LINKED_HEADLINE = (
    ".//a[parent::h2 | parent::h3 | parent::h4 | parent::h5 | .//h2 | .//h3 | .//h4]"
    "[@href and not(contains(@href, '#') or contains(@href, '?'))]"
)
_CLOCK = re.compile(r"\b\d\d?[:.h]\d\d(?![\d.])|\b\d\d? ?[ap]\.?m\b", re.IGNORECASE)
_COMMENTS = re.compile(r"comment(?!ary)|kommentar|comentario", re.IGNORECASE)


def join_posts(tree: HtmlElement, *, says_live: bool) -> bool:
    """Write each post's time into it. If the posts are the story, join them and return True."""
    stamps = {stamp: when for stamp in tree.xpath(_STAMPS) if (when := _time_of(stamp))}
    if len(stamps) < 2:
        return False
    _box_loose_posts(stamps)
    posts = max(_sibling_posts(stamps), key=lambda group: sum(map(prose_in, group)), default={})
    if len(posts) < 2:
        return False
    first = next(iter(posts))
    # A ticker of other news has the same shape, but stands above the headline or beside a story.
    if not says_live and first.xpath("boolean(following::h1 and not(preceding::h1))"):
        return False
    for post, stamp in posts.items():
        if stamp.getparent().tag not in ("p", *HEADINGS) or not (stamp.tail or "").strip():
            stamp.drop_tree()
        for block in post.iter("p", "li", *HEADINGS):
            if text_of(block) and block.find(".//p") is None:
                block.text = f"({stamps[stamp]}) {block.text or ''}"
    introduction = first.xpath(_INTRODUCTION)
    is_whole_page = (
        sum(map(prose_in, posts)) * 2 > prose_in(tree)
        and sum(map(prose_in, introduction)) < _LONGEST_INTRODUCTION
    )
    if not (says_live or is_whole_page):
        return False
    # Otherwise the extractor would take the introduction, or the first post, for the whole story.
    story = tree.makeelement("article")
    story.extend([*introduction, *posts])
    for box in story.xpath(".//*[.//p][not(self::aside or self::figure)]"):
        box.attrib.clear()
        if box.tag == "article" or box in posts:
            box.tag = "div"
    tree.find("body")[:] = [story]
    return True


def _time_of(stamp: HtmlElement) -> str:
    """Return the time of day that an element gives, with its date and zone where it has them."""
    stated, shown = stamp.get("datetime", ""), text_of(stamp)
    if ":" in stated:
        try:
            return f"{datetime.fromisoformat(stated):%Y-%m-%d %H:%M %Z}".strip()
        except ValueError:
            shown = shown or stated
    return shown if len(shown) < 50 and _CLOCK.search(shown) else ""


def _box_loose_posts(stamps: dict[HtmlElement, str]) -> None:
    """Where times and paragraphs simply alternate, put each time in a box with what follows."""
    loose = [stamp for stamp in stamps if getattr(stamp.getnext(), "tag", "") == "p"]
    in_parent = Counter(stamp.getparent() for stamp in loose)
    for stamp in loose:
        if in_parent[stamp.getparent()] > 1:
            post = stamp.makeelement("section")
            stamp.addprevious(post)
            post.extend([stamp, *takewhile(lambda one: one not in stamps, stamp.itersiblings())])


def _sibling_posts(stamps: dict[HtmlElement, str]) -> list[dict[HtmlElement, HtmlElement]]:
    """Group the boxes that hold a time and some prose by their parent, each with its time."""
    groups = defaultdict[HtmlElement, dict[HtmlElement, HtmlElement]](dict)
    for stamp in stamps:
        for box in stamp.iterancestors("article", "div", "li", "section"):
            groups[box.getparent()].setdefault(box, stamp)
    found = []
    for boxes in groups.values():
        if len(boxes) < 2:
            continue
        tag = Counter(box.tag for box in boxes).most_common(1)[0][0]
        alike = {box: stamp for box, stamp in boxes.items() if box.tag == tag and prose_in(box)}
        if sum(map(_is_no_post, alike)) * 2 < len(alike) and not any(map(_has_title, alike)):
            found.append(alike)
    return found


def _is_no_post(box: HtmlElement) -> bool:
    """Whether it is a teaser or a reader's comment, which also come with times."""
    if box.xpath(_LINKED_HEADLINE):
        return True
    around = [outer for outer in (box, *box.iterancestors()) if not _has_title(outer)]
    names = " ".join(f"{outer.get('class', '')} {outer.get('id', '')}" for outer in around)
    return bool(_COMMENTS.search(names))


def _has_title(box: HtmlElement) -> bool:
    return box.find(".//h1") is not None
