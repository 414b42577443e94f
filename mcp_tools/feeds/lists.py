"""The addresses in NEWS_TOOLS_FEEDS: given outright, in a file, or from the starter list."""

import re
import tomllib
from html.parser import HTMLParser
from pathlib import Path

from yarl import URL

from news_common.domains import host_of
from news_common.files import ConfigError, read_text

ITEM_PARAMETER = "feed_item"
"""Added to the link of an item when other items of its feed have the same link."""

_STARTER = Path(__file__).parents[1] / "data" / "starter-feeds.toml"


class _Outlines(HTMLParser):
    """Collects OPML's feeds. It parses as HTML, since real files have bare ampersands."""

    def __init__(self) -> None:
        super().__init__()
        self.feeds: list[tuple[int, str]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        is_feed = (given.get("type") or "").lower() in ("rss", "atom")
        if tag == "outline" and (is_feed or given.get("xmlurl")):
            self.feeds.append((self.getpos()[0], given.get("xmlurl") or given.get("url") or ""))


def feed_urls(entries: list[str]) -> list[str]:
    if not entries:
        raise ConfigError(
            "The feeds provider needs NEWS_TOOLS_FEEDS: feed URLs, a file or starter."
        )
    urls = []
    for entry in entries:
        if "://" in entry:
            parts = re.split(r"[;\s](?=\w+://)", entry)
            urls += [_address(part.rstrip("; "), "NEWS_TOOLS_FEEDS") for part in parts if part]
        elif entry.lower().partition(":")[0] == "starter":
            urls += _starter_feeds(entry.lower().partition(":")[2].strip() or "world")
        else:
            urls += _in_file(Path(entry).expanduser())
    return list(dict.fromkeys(urls))


def shown(url: str) -> str:
    """Return the address without the password or token that a private feed's may hold."""
    return str(URL(url).with_user(None).with_query(None))


def _starter_feeds(group: str) -> list[str]:
    groups: dict[str, list[str]] = tomllib.loads(_STARTER.read_text(encoding="utf-8"))
    groups["all"] = [url for urls in groups.values() for url in urls]
    if group not in groups:
        raise ConfigError(
            f"NEWS_TOOLS_FEEDS: the starter list has no group {group!r}. "
            f"Choose from {', '.join(groups)}."
        )
    return groups[group]


def _in_file(path: Path) -> list[str]:
    text = read_text(path)
    if re.search(r"<(opml|outline|rss|feed|html)\b", text, re.IGNORECASE):
        outlines = _Outlines()
        # HTML would read the "&copy" of "?a=1&copy=2" as a sign.
        outlines.feed(re.sub(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x\w+);)", "&amp;", text))
        found = outlines.feeds
        if found and not re.search(r"</(opml|body)", text, re.IGNORECASE):
            raise ConfigError(f"{path} is cut off: it has no closing </opml>.")
    else:
        lines = enumerate(map(str.strip, text.splitlines()), 1)
        found = [(n, line.partition(" #")[0]) for n, line in lines if line[:1] not in ("", "#")]
        if found and "://" not in found[0][1] and " " in found[0][1]:
            del found[0]  # A title.
    if not found:
        raise ConfigError(f"{path} names no feeds: it needs OPML with xmlUrl, or one URL a line.")
    return [_address(url, f"{path}, line {line}") for line, url in found]


def _address(text: str, place: str) -> str:
    url = re.sub(r"(?i)^feed:(?=http)", "", text.strip())
    url = re.sub(r"(?i)^feed://", "https://", url)
    try:
        if URL(url).scheme in ("http", "https") and host_of(url) and " " not in url:
            return url
    except ValueError:
        pass
    raise ConfigError(f"{place}: {text[:80]!r} is not a feed's http:// or https:// address.")
