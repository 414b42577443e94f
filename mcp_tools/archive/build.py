"""Turn an archive's rows into an index. Runs in a worker process."""

import dataclasses
import hashlib
import html
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from mcp_tools.archive.files import Row, archive_files, read_rows
from mcp_tools.archive.index import ArticleIndex, Entry
from mcp_tools.dates import AmbiguousDate, DateOrder, order_shown_by, parse_date
from mcp_tools.errors import ToolError
from news_common.domains import canonical_url, has_public_suffix, host_of, url_key
from news_common.files import ConfigError
from news_common.text import one_line, storable

NO_URL_HOST = "archive.invalid"
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_NO_DATE = ("", "-", "?", "n/a", "na", "nan", "nat", "none", "null", "unknown", "undated")
_BLOCK_TAG = re.compile(r"</?(?:p|div|br|h[1-6]|li|blockquote)\b[^<>]{0,300}>", re.IGNORECASE)


def build_index(root: Path, folder: Path, order: DateOrder | None) -> list[str]:
    """Index the archive into `folder`. Return what was passed over, and why."""
    skipped: list[str] = []
    index = ArticleIndex(folder).fill(_distinct(_entries(_rows(root, skipped), order)))
    if not len(index):
        raise ConfigError(" ".join([f"{root} holds no articles.", *skipped[:1]]))
    return skipped


def _rows(root: Path, skipped: list[str]) -> Iterator[Row]:
    for path in archive_files(root):
        try:
            for place, row in read_rows(path):
                if _text(row.get("text")):
                    yield place, row
                elif any(row.values()):
                    skipped.append(f"{place}: It has no text.")
        except ToolError as error:
            skipped.append(f"{path}: {error}")


def _entries(rows: Iterable[Row], order: DateOrder | None) -> Iterator[Entry]:
    """Make entries of rows. One dated 03/04/2026 waits until the others have shown the order."""
    shown: dict[DateOrder | None, str] = {}
    waiting = []
    for place, row in rows:
        shown.setdefault(order_shown_by(_text(row.get("published"))), place)
        try:
            yield _entry(place, row, order)
        except AmbiguousDate:
            waiting.append((place, row))
    shown.pop(None, None)
    for place, row in waiting:
        if len(shown) != 1:
            raise ConfigError(
                f"{place}: the date {row['published']!r} could be day first or month first. "
                "Set NEWS_TOOLS_DATE_ORDER to dmy or mdy, or write dates as YYYY-MM-DD."
            )
        yield _entry(place, row, next(iter(shown)))


def _entry(place: str, row: dict[str, Any], order: DateOrder | None) -> Entry:
    published = _date(place, _text(row.get("published")), order)
    text = _without_markup(_text(row["text"]))
    title = one_line(_text(row.get("title")) or row.get("name") or text.partition("\n")[0], 300)
    publisher = _text(row.get("publisher"))
    url = _web_address(_text(row.get("url")))
    if not url and "://" in publisher:
        url, publisher = _web_address(publisher), ""
    authors = [name.strip() for name in _text(row.get("authors"), "; ").split(";") if name.strip()]
    # Made of what a correction leaves alone, so that citations outlive edits and reordering.
    url = url or f"https://{NO_URL_HOST}/{_digest(title, publisher, published)}"
    return Entry(
        url, title, text, publisher, published, authors, _text(row.get("language")) or None
    )


def _distinct(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Drop exact repeats, and give different texts that claim one URL an address each."""
    texts_at: dict[str, set[str]] = {}
    for entry in entries:
        seen, text = texts_at.setdefault(url_key(entry.url), set()), _digest(entry.text)
        if text not in seen:
            own_url = f"{entry.url}{'&' if '?' in entry.url else '?'}version={text[:8]}"
            yield dataclasses.replace(entry, url=own_url) if seen else entry
            seen.add(text)


def _date(place: str, text: str, order: DateOrder | None) -> datetime | None:
    if text.lower() in _NO_DATE:
        return None
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    try:
        return parse_date(text, order)
    except AmbiguousDate:
        raise
    except ValueError as error:
        message = f"{place}: cannot read the date {one_line(text, 40)!r}. Write it as YYYY-MM-DD."
        raise ConfigError(message) from error


def _web_address(text: str) -> str:
    if "://" not in text and " " not in text and "/" in text and has_public_suffix(host_of(text)):
        text = "https://" + text
    url = canonical_url(text)
    return url if url.startswith(("http://", "https://")) and host_of(url) else ""


def _text(value: object, separator: str = "\n\n") -> str:
    if isinstance(value, list):
        return separator.join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        return _text(value.get("name") or value.get("rendered"))
    return "" if value is None else storable(str(value)).strip()


def _without_markup(text: str) -> str:
    """Turn HTML, which a publishing system's exports hold, into paragraphs."""
    if "</" not in text or not _BLOCK_TAG.search(text):
        return text
    parts = (re.sub(r"</?[a-zA-Z][^<>]{0,2000}>", "", part) for part in _BLOCK_TAG.split(text))
    return "\n\n".join(filter(None, (" ".join(html.unescape(part).split()) for part in parts)))


def _digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:16]
