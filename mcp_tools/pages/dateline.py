"""The date of a page that has none in its metadata: from its dateline, or from its URL."""

import re
from datetime import datetime
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from mcp_tools.dates import known_date

_CANDIDATES = (
    "//*[self::time or @itemprop='datePublished' or contains(@class, 'date') "
    "or contains(@class, 'Date') or contains(@class, 'publish') or contains(@class, 'byline') "
    "or contains(@class, 'posted')]"
    "[not(ancestor::aside or ancestor::nav or ancestor::a[not(@rel='bookmark')])]"
)
_MOST_CANDIDATES = 8
_UPDATE = re.compile(r"updat|modif|aktualis|actualiz|mis à jour|aggiorn|atualiz", re.IGNORECASE)
_NOT_THE_STORYS = re.compile(r"related|comment|sidebar|today|current|masthead", re.IGNORECASE)
_IN_TEXT = re.compile(
    r"\d{4}[-./年년] ?\d\d?[-./月월] ?\d\d?[日일]?|\d\d?[./]\d\d?[./]\d{4}"
    r"|\d\d?(?:\.|st|nd|rd|th)? (?:de )?[^\W\d]{3,10}\.?,? (?:de )?\d{4}"
    r"|[^\W\d]{3,10}\.? \d\d?(?:st|nd|rd|th)?, \d{4}"
)
_IN_URL = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?|[a-z]{3})[/-](\d\d?)(?=[/-])")


def shown_date(tree: HtmlElement, url: str) -> datetime | None:
    in_url = _IN_URL.search(urlsplit(url).path)
    day = known_date("-".join(in_url.groups())) if in_url else None
    for element in tree.xpath(_CANDIDATES)[:_MOST_CANDIDATES]:
        if found := _date_of(element):
            return found if not day or abs((found - day).days) <= 1 else day
    return day


def _date_of(element: HtmlElement) -> datetime | None:
    # A box around a <time> gives way to it, since that has the hour and the zone.
    if element.find(".//time") is not None or any(
        _NOT_THE_STORYS.search(box.get("class", "")) and box.find(".//h1") is None
        for box in (element, *element.iterancestors("div", "section", "ul", "ol"))
    ):
        return None
    text = " ".join(element.text_content()[:400].split())
    written = _IN_TEXT.search(text)
    names = f"{element.get('class', '')} {element.get('itemprop', '')}"
    label = f"{_text_before(element)} {text[: written.start()] if written else text[:30]}"
    if _UPDATE.search(label) or (_UPDATE.search(names) and "publish" not in names.lower()):
        return None
    stated = element.get("datetime") or element.get("content")
    return known_date(stated) or known_date(written and written[0])


def _text_before(element: HtmlElement) -> str:
    previous, parent = element.getprevious(), element.getparent()
    if previous is None:
        return "" if parent is None else (parent.text or "").strip()[-30:]
    label = (previous.tail or "").strip() or previous.text_content().strip()
    return "" if _IN_TEXT.search(label[-60:]) else label[-30:]
