"""Remove what surrounds a story, by the words that templates everywhere use for it."""

import re
from collections import defaultdict
from functools import lru_cache

from lxml.html import HtmlElement

from mcp_tools.pages.text import HEADINGS, length_of, prose_in, text_of
from news_common.domains import site_of

_ROLES = {"navigation", "complementary", "contentinfo", "dialog", "alertdialog", "menu"}
_WORDS = re.compile(
    r"\b(?:ads?|adv|nav|tags?|meta|bio|cta|dek|date|time|menu|rail|login|print|tools|modal"
    r"|popup|promos?|share|author|authors|credits?|rating|signup|sign up|subnav|navbar|teaser"
    r"|standfirst|subtitle|subheadline|excerpt|kicker|overlay|tooltip|popover|rollover|hovercard"
    r"|toolbar|toc|respond|reply|popular|trending|read (?:more|also|next)|see also|more (?:on|from"
    r"|stories|news)|most (?:read|viewed)|next (?:post|story|up)|prev|slider|slideshow|carousel)\b"
    r"|advert|sponsor|outbrain|taboola|sidebar|footer|breadcrumb|navigation|pagination|newsletter"
    r"|subscribe\b|sharing|share(?:daddy|bar|this)|social|related|recommend|recirc|caption"
    r"|byline|timestamp|copyright|disclaimer|banner|gallery|donat|werbung|anzeige"
    r"|publicid|relacionad|correlat"
    r"|comment(?!ary|aries)|kommentare|comentarios|disqus|cookie|consent|gdpr"
)
# These name the page's subject, its state or its style, not the element's purpose.
_INCIDENTAL = re.compile(
    r"(?:tag|category|author|topic|has|no|with|is|js|format|type)-(?!bio|box|info)|.*[:\[]"
)
_STORY = re.compile(r"(?:article|story|entry|post|news) ?(?:body|content|text)")

# A story's own wrappers have names such as "sidebar-right" too, but they hold much of the text.
_LARGEST_SHARE = 0.25
_MOST_TEXT = 600
_KEPT_WHOLE = {"p", "table", "a", "blockquote", "pre", *HEADINGS}


def drop_furniture(tree: HtmlElement) -> None:
    """Remove bylines, captions, teasers, comments and their like."""
    most_text = min((prose_in(tree) or _unlinked(tree)) * _LARGEST_SHARE, _MOST_TEXT)
    boxes = tree.findall("body/*")
    while boxes:
        box = boxes.pop()
        if box.tag in _KEPT_WHOLE:
            continue
        if (
            (box.get("role") in _ROLES or _names_furniture(box.get("class"), box.get("id")))
            and next(box.iter("h1", "blockquote"), None) is None
            and _unlinked(box) <= most_text
        ):
            box.drop_tree()
        else:
            boxes += box


def drop_teasers(tree: HtmlElement, url: str) -> None:
    """Remove rows of small boxes that are each headed by a link to another page of the site."""
    rows = defaultdict[HtmlElement, set[HtmlElement]](set)
    for link in tree.xpath("(//h2 | //h3 | //h4)/a[@href]"):
        href = link.get("href")
        if "#" in href or ("//" in href and site_of(href) != site_of(url)):
            continue
        for box in link.iterancestors("article", "div", "li"):
            if length_of(box) > _MOST_TEXT:
                break
            if _headline(box) is link.getparent():
                rows[box.getparent()].add(box)
    for box in {box for row in rows.values() if len(row) >= 3 for box in row}:
        box.drop_tree()


def drop_later_stories(tree: HtmlElement, title: str) -> None:
    """Remove the articles that follow the one whose headline is the page's."""
    headlines = {
        article: headline
        for article in tree.iter("article")
        if (headline := _headline(article)) is not None and any(map(length_of, article.iter("p")))
    }
    articles = list(headlines)
    titled = [one for one in articles if (text := text_of(headlines[one])) and text in title]
    stories = titled or [one for one in articles if headlines[one].tag == "h1"]
    if not stories:
        return
    story = stories[0]
    for later in articles[articles.index(story) + 1 :]:
        # An article inside the story is one of its parts, unless it is headed like a page.
        is_part = story in later.iterancestors("article") and headlines[later].tag != "h1"
        if not is_part and text_of(headlines[later]) != text_of(headlines[story]):
            later.drop_tree()


def _unlinked(box: HtmlElement) -> int:
    return length_of(box) - sum(map(length_of, box.iter("a")))


def _headline(article: HtmlElement) -> HtmlElement | None:
    """Return the heading that an article opens with."""
    first = next(article.iter("p", *HEADINGS), None)
    return next(article.iter("h1"), first if first is not None and first.tag != "p" else None)


@lru_cache(maxsize=4096)
def _names_furniture(classes: str | None, identifier: str | None) -> bool:
    names = [_words(name) for name in f"{classes or ''} {identifier or ''}"[:400].split()]
    return any(map(_is_furniture_word, names)) and not any(map(_STORY.fullmatch, names))


@lru_cache(maxsize=8192)
def _is_furniture_word(name: str) -> bool:
    return bool(_WORDS.search(name))


@lru_cache(maxsize=8192)
def _words(name: str) -> str:
    if _INCIDENTAL.match(name):
        return ""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()
