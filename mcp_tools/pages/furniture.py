"""What surrounds a story, by the words that templates everywhere use for it."""

import re
from functools import lru_cache

from lxml.html import HtmlElement

_TAGS = {"aside", "nav", "footer", "header", "figcaption", "form", "menu", "dialog"}
_ROLES = {"navigation", "complementary", "contentinfo", "banner", "dialog", "alertdialog", "menu"}
_PROPERTIES = {"author", "datePublished", "dateModified", "caption", "keywords", "comment"}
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
)
_NEVER_THE_STORY = re.compile(
    r"comment(?!ary|aries)|kommentare|comentarios|disqus|cookie|consent|gdpr"
)
# These name the page's subject, its state or its style, not the element's purpose.
_INCIDENTAL = re.compile(
    r"(?:tag|category|author|topic|has|no|with|is|js|format|type)-(?!bio|box|info)|.*[:\[]"
)
_STORY = re.compile(r"(?:article|story|entry|post|news) ?(?:body|content|text)")
_HIDING_CLASSES = {"hidden", "hide", "sr-only", "visually-hidden", "visuallyhidden", "d-none",
                   "screen-reader-text", "element-invisible"}  # fmt: skip
HIDING_STYLE = re.compile(r"display: ?none|visibility: ?hidden")

FOREIGN, FURNITURE, PLAIN = 0.05, 0.3, 1.0


def standing(element: HtmlElement) -> float:
    """How much the text inside counts towards being the story."""
    attributes = element.attrib
    named = PLAIN
    if attributes:
        if attributes.get("itemprop") == "articleBody":
            return PLAIN
        named = _by_name(f"{attributes.get('class', '')} {attributes.get('id', '')}")
        if attributes.get("role") in _ROLES or attributes.get("itemprop") in _PROPERTIES:
            named = min(named, FURNITURE)
    return min(named, FURNITURE) if element.tag in _TAGS else named


def is_named_story(element: HtmlElement) -> bool:
    names = f"{element.get('itemprop', '')} {element.get('class', '')} {element.get('id', '')}"
    return any(_STORY.fullmatch(_words(name)) for name in names[:400].split())


def is_hidden(element: HtmlElement) -> bool:
    attributes = element.attrib
    return bool(attributes) and (
        # React streams a page's parts in hidden boxes, and moves them into place at once.
        ("hidden" in attributes and not attributes.get("id", "").startswith("S:"))
        or ("style" in attributes and bool(HIDING_STYLE.search(attributes["style"])))
        or ("class" in attributes and _hidden_by_class(attributes["class"]))
    )


@lru_cache(maxsize=4096)
def _hidden_by_class(classes: str) -> bool:
    # "hidden md:block" and "d-none d-md-block" hide on small screens only.
    shown = ":" in classes or "-block" in classes or "-flex" in classes
    return not shown and not _HIDING_CLASSES.isdisjoint(classes.split())


@lru_cache(maxsize=4096)
def _by_name(names: str) -> float:
    words = [_words(name) for name in names[:400].split() if not _INCIDENTAL.match(name)]
    text = "|".join(words)
    if _NEVER_THE_STORY.search(text):
        return FOREIGN
    if _WORDS.search(text) and not any(_STORY.fullmatch(name) for name in words):
        return FURNITURE
    return PLAIN


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()
