"""The addresses in NEWS_TOOLS_FEEDS: given outright, in OPML, or one to a line in a file."""

import re
from html.parser import HTMLParser
from pathlib import Path

from yarl import URL

from news_common.domains import host_of
from news_common.files import ConfigError, read_text


class _Outlines(HTMLParser):
    """An HTML parser, since OPML as people save it has bare ampersands and any letter case."""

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
        raise ConfigError("The feeds provider needs NEWS_TOOLS_FEEDS: feed URLs or an OPML file.")
    urls = []
    for entry in entries:
        if "://" in entry:
            parts = re.split(r"[;\s](?=\w+://)", entry)
            urls += [_address(part.rstrip("; "), "NEWS_TOOLS_FEEDS") for part in parts if part]
        else:
            urls += _in_file(Path(entry).expanduser())
    return list(dict.fromkeys(urls))


def shown(url: str) -> str:
    """Without the password or token that a private feed's address holds."""
    return str(URL(url).with_user(None).with_query(None))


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
