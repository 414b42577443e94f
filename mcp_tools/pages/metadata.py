"""What a page says about itself: JSON-LD first, then meta tags, then visible markup."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from lxml.html import HtmlElement

from mcp_tools.dates import known_date
from mcp_tools.pages.dateline import shown_date
from news_common.text import one_line, storable

_ARTICLE_TYPE = re.compile(r"Article|Posting|Report|Review")
_DATE_TAGS = (
    "article:published_time", "og:article:published_time", "datepublished", "og:published_time",
    "article:published", "article.published", "originalpublicationdate", "parsely-pub-date",
    "pubdate", "publishdate", "publish-date", "publish_date", "published_time", "published_at",
    "citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued",
)  # fmt: skip
_VAGUE_DATE_TAGS = ("dcterms.created", "datecreated", "sailthru.date", "dc.date", "date")
_AUTHOR_TAGS = (
    "author",
    "article:author",
    "parsely-author",
    "dc.creator",
    "sailthru.author",
    "byl",
)
_TITLE_PARTS = re.compile(r" [|–—·»:-]{1,2} ")


@dataclass(frozen=True)
class Metadata:
    title: str
    publisher: str
    published: datetime | None
    authors: list[str]
    language: str | None
    says_article: bool
    says_live: bool
    says_paywalled: bool
    body_words: int | None
    """The length that the page claims for its whole story."""


def read_metadata(tree: HtmlElement, url: str, content_language: str) -> Metadata:
    tags: dict[str, str] = {}
    for tag in tree.iter("meta"):
        for attribute in ("property", "name", "itemprop", "http-equiv"):
            if (name := tag.get(attribute)) and (content := _text(tag.get("content"))):
                tags.setdefault(name.lower(), content)
    things = list(_linked_data(tree))
    stories = [thing for thing in things if _ARTICLE_TYPE.search(str(thing.get("@type")))]
    web_pages = [thing for thing in things if "WebPage" in str(thing.get("@type"))]
    story = next(iter(stories + web_pages), {})
    by_id = {str(thing["@id"]): thing for thing in things if "@id" in thing}
    names = [tags.get("og:site_name"), *_names(story.get("publisher"), by_id)]
    publisher = next((name for name in names if name and "://" not in name), "").lstrip("@")
    stated = [story.get("datePublished"), *map(tags.get, _DATE_TAGS)]
    vague = [story.get("dateCreated"), *map(tags.get, _VAGUE_DATE_TAGS)]
    words = str(story.get("wordCount"))
    language = language_code(
        tree.get("lang"),
        tree.get("xml:lang"),
        story.get("inLanguage"),
        tags.get("content-language"),
        tags.get("og:locale"),
        content_language,
    )
    return Metadata(
        title=_title(tree, tags.get("og:title") or _text(story.get("headline")), publisher),
        publisher=one_line(publisher, 100),
        published=min(_dates(stated, language), key=_day_then_detail, default=None)
        or next(_dates(vague, language), None)
        or shown_date(tree, url),
        authors=_authors(tree, _names(story.get("author"), by_id), tags),
        language=language,
        says_article=len(stories) in (1, 2) or "article:published_time" in tags,
        says_live=any("LiveBlogPosting" in str(thing.get("@type")) for thing in stories),
        says_paywalled=tags.get("article:content_tier", "").lower() == "locked"
        or any(_is_locked(thing) for thing in [story, *_as_list(story.get("hasPart"))]),
        body_words=int(words) if re.fullmatch(r"[0-9]{1,7}", words) else None,
    )


def language_code(*candidates: object) -> str | None:
    for candidate in candidates:
        if found := re.match(r"([a-z]{2,3})(?:[-_,]|$)", _text(candidate).lower()):
            return found[1]
    return None


def _dates(values: list[Any], language: str | None) -> Iterator[datetime]:
    texts = dict.fromkeys(str(value) for value in values if value)
    return filter(None, (known_date(text, language) for text in texts))


def _day_then_detail(moment: datetime) -> tuple[int, bool]:
    """Sort the earliest day first, since sites put an update's time in one tag or another."""
    return moment.toordinal(), moment.time() == time.min


def _text(value: object) -> str:
    return one_line(storable(html.unescape(value[:2000])), 500) if isinstance(value, str) else ""


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_locked(thing: object) -> bool:
    return isinstance(thing, dict) and str(thing.get("isAccessibleForFree")).lower() == "false"


def _linked_data(tree: HtmlElement) -> Iterator[dict[str, Any]]:
    for script in tree.iterfind(".//script[@type='application/ld+json']"):
        try:
            data = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        for item in _as_list(data):
            if isinstance(item, dict):
                inner = [*_as_list(item.get("@graph")), item.get("mainEntity")]
                yield from (thing for thing in [item, *inner] if isinstance(thing, dict))


def _names(value: object, by_id: dict[str, dict[str, Any]]) -> list[str]:
    names: list[str] = []
    for entry in _as_list(value):
        if isinstance(entry, dict):
            entry = entry.get("name") or by_id.get(str(entry.get("@id")), {}).get("name")
        names += map(_text, _as_list(entry))
    return [name for name in names if name]


def _title(tree: HtmlElement, stated: str, publisher: str) -> str:
    title = stated or _text(tree.findtext(".//title"))
    headings = [_text(heading.text_content()) for heading in tree.iter("h1")]
    parts = _TITLE_PARTS.split(title)
    if len(parts) > 1:
        # The heading is the title without the site's name.
        for heading in headings:
            if heading != publisher and len(heading) * 3 > len(title) and heading in title:
                return heading
        if parts[-1].casefold() == publisher.casefold():
            return title[: -len(parts[-1])].rstrip(" |–—·»:-")
    return title or next(filter(None, headings), "")


def _authors(tree: HtmlElement, stated: list[str], tags: dict[str, str]) -> list[str]:
    def usable(names: list[str]) -> list[str]:
        return [name for name in names if name and len(name) < 150 and "//" not in name]

    bylines = (
        usable(stated)
        or usable([tags.get(name, "") for name in _AUTHOR_TAGS])[:1]
        or usable([_text(link.text_content()) for link in tree.iterfind(".//a[@rel='author']")])[:1]
    )
    names: list[str] = []
    for byline in bylines:
        byline = re.sub(r"(?i)^(by|von|par|por)\b:? ", "", byline)
        parts = re.split(r",? and |, |; | & ", byline)
        # "Surname, Name" and "Food and Drink" are one author each.
        names += parts if all(" " in part for part in parts) else [byline]
    return list(dict.fromkeys(names))[:20]
