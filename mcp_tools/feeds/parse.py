"""From a feed's bytes to entries. Runs in a worker process."""

import hashlib
import io
import re
from collections import defaultdict
from typing import Any
from urllib.parse import urljoin

import feedparser
import lxml.etree
import lxml.html
from w3lib.encoding import html_to_unicode

from mcp_tools.dates import AmbiguousDate, DateOrder, order_shown_by, parse_date
from mcp_tools.errors import ToolError
from mcp_tools.feeds.lists import ITEM_PARAMETER
from news_common.domains import canonical_url, url_key
from news_common.text import one_line, storable

_MOST_ITEMS = 1000


def parse_feed(
    body: bytes, url: str, order: DateOrder | None
) -> tuple[list[dict[str, Any]], list[str]]:
    """Return the fields of each `Entry`, and a note if some dates could not be read."""
    # A feed declares its own encoding, and the header is often just the web server's default.
    text = html_to_unicode(None, body, url=url)[1].strip()
    # Entities that a feed declares itself are never expanded.
    text = re.sub(r"<!ENTITY\b", "<!IGNORED", text)
    headers = {"content-type": "application/xml; charset=utf-8"}
    feed = feedparser.parse(
        io.BytesIO(text.encode()),
        response_headers=headers,
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version") and not feed.entries:
        raise ToolError("bad_reply", "It is not an RSS or Atom feed.")
    items = feed.entries[:_MOST_ITEMS]
    dates = [item.get("published") or item.get("updated") or "" for item in items]
    if order is None and len(orders := set(map(order_shown_by, dates)) - {None}) == 1:
        order = orders.pop()
    entries, notes = [], []
    for item, date in zip(items, dates, strict=True):
        published = None
        try:
            published = parse_date(date, order) if date else None
        except AmbiguousDate:
            notes.append(f"{date!r} could be day first or month first; set NEWS_TOOLS_DATE_ORDER.")
        except ValueError:
            notes.append(f"Cannot read the date {one_line(date, 40)!r}; such items are undated.")
        if link := _link(item, url):
            contents = [item.get("summary_detail", {}), *item.get("content", [])]
            entries.append(
                {
                    "url": link,
                    "title": _plain(item.get("title_detail", {})),
                    "text": max(map(_plain, contents), key=len),
                    "publisher": storable(item.get("source", {}).get("title", "")),
                    "published": published,
                }
            )
    if items and not entries:
        raise ToolError("bad_reply", "None of its items has a link.")
    return _told_apart(entries), notes[:1]


def _told_apart(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give items that share a link, as updates on a status page do, an address each."""
    by_link = defaultdict[str, dict[str, dict[str, Any]]](dict)
    for entry in entries:
        words = f"{entry['title']} {entry['text']}".encode()
        by_link[url_key(entry["url"])].setdefault(hashlib.sha256(words).hexdigest()[:8], entry)
    for items in by_link.values():
        for digest, entry in items.items() if len(items) > 1 else ():
            url = canonical_url(entry["url"])
            entry["url"] = f"{url}{'&' if '?' in url else '?'}{ITEM_PARAMETER}={digest}"
    return [entry for items in by_link.values() for entry in items.values()]


def _link(item: dict[str, Any], feed_url: str) -> str | None:
    link = item.get("feedburner_origlink") or item.get("link")
    try:
        return urljoin(feed_url, link.strip()) if link else None
    except ValueError:
        return None


def _plain(detail: dict[str, str]) -> str:
    text = storable(detail.get("value", ""))
    if "html" in detail.get("type", "") and ("<" in text or "&" in text):
        spaced = re.sub(r"(?i)<(?=/?(?:p|br|div|li|h\d)\b)", " <", text)
        tree = lxml.html.document_fromstring(f"<html><body>{spaced}")
        lxml.etree.strip_elements(tree, "script", "style", with_tail=False)
        text = "".join(map(str, tree.itertext()))
    return " ".join(text.split())
