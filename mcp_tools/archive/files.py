"""Read the rows of an archive: JSON Lines, JSON, CSV, or a folder of those and of documents."""

import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from mcp_tools.dates import known_date
from mcp_tools.errors import ToolError, unparsed
from mcp_tools.tables import locate, read_table
from news_common.files import ConfigError, read_text

Row = tuple[str, dict[str, Any]]
"""A place for messages ("file, line 7"), and the fields found there."""

_COLUMNS = {
    "title": ("title", "headline", "heading", "subject"),
    "text": ("text", "body", "content", "fulltext", "articlebody", "articletext", "article",
             "markdown", "html", "story", "description", "summary"),
    "url": ("url", "link", "href", "permalink", "articleurl", "sourceurl"),
    "publisher": ("publisher", "source", "outlet", "publication", "site", "sourcename"),
    "published": ("published", "publishedat", "publisheddate", "datepublished", "publishedon",
                  "publicationdate", "publishdate", "pubdate", "date", "datetime", "timestamp",
                  "created", "createdat", "postdate", "datum", "fecha"),
    "authors": ("authors", "author", "byline"),
    "language": ("language", "lang"),
}  # fmt: skip
_TABLES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
_DOCUMENTS = (".html", ".htm", ".md", ".markdown", ".txt", ".pdf")
_STREAM_ABOVE_BYTES = 32 * 2**20
_ROWS_TRIED_FOR_DATES = 20
_ABOUT_TIME = re.compile(r"(?i:date|time|publi|epoch|_at$|^ts$)|At$")
_DAY_AND_MONTH = re.compile(r"\d\d?[/-]\d\d?[/-]\d{2,4}\b")
_NEEDS = "a column called text (or body, or content)"


def archive_files(root: Path) -> list[Path]:
    if not root.is_dir():
        return [root]
    found = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__MACOSX"))]
        paths = (Path(folder, name) for name in names if not name.startswith((".", "~$")))
        found += [path for path in paths if _kind(path) in _TABLES + _DOCUMENTS]
    return sorted(found)


def read_rows(path: Path) -> Iterator[Row]:
    """Yield a file's rows. An empty document raises `ToolError`, and a bad table `ConfigError`."""
    kind = _kind(path)
    if kind in (".csv", ".tsv"):
        yield from _with_dates_checked(
            read_table(
                _lines(path), str(path), _COLUMNS, required={"text"}, needs=_NEEDS, others="others"
            )
        )
    elif kind in _TABLES:
        yield from _with_dates_checked(_json_rows(path))
    elif kind in (".html", ".htm", ".pdf"):
        yield str(path), _parsed_document(path)
    elif kind in _DOCUMENTS:
        yield str(path), _text_document(path)
    else:
        kinds = ", ".join(_TABLES + _DOCUMENTS)
        raise ConfigError(f"{path}: an archive is a folder, or a file that ends in {kinds}.")


def _with_dates_checked(rows: Iterator[Row]) -> Iterator[Row]:
    """Refuse a table whose only dates are in a column that is not read.

    Its articles would all be undated, and so would pass every date filter.
    """
    has_dates, unread = False, ""
    for number, (place, row) in enumerate(rows):
        others = row.pop("others")
        has_dates |= "published" in row
        if not (has_dates or unread) and number < _ROWS_TRIED_FOR_DATES:
            column = next((name for name, cell in others.items() if _is_date(name, cell)), None)
            unread = "" if column is None else f"{place}: the column {column.strip()!r}"
        yield place, row
    if unread and not has_dates:
        raise ConfigError(
            f"{unread} holds dates, but none is called published (or date). Rename it, or add "
            "an empty column called published if the articles have no date of publication."
        )


def _is_date(column: str, cell: object) -> bool:
    text = str(cell)
    # A bare number is an id, unless its column says otherwise.
    if not re.search(r"\d", text) or (text.isdigit() and not _ABOUT_TIME.search(column)):
        return False
    return len(text) < 40 and (bool(_DAY_AND_MONTH.match(text)) or known_date(text) is not None)


def _kind(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _name(path: Path) -> str:
    return Path(path.stem).stem if _is_packed(path) else path.stem


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with gzip.open(path) if _is_packed(path) else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except (OSError, EOFError, zlib.error) as error:
        raise ConfigError(f"Cannot read {path}: {error}.") from error


def _lines(path: Path) -> Iterator[str]:
    with _opened(path) as file:
        if not _is_packed(path) and path.stat().st_size < _STREAM_ABOVE_BYTES:
            yield from io.StringIO(read_text(path))
            return
        try:
            yield from io.TextIOWrapper(file, encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise ConfigError(f"{path}: save a large or compressed archive as UTF-8.") from error


def _json_rows(path: Path) -> Iterator[Row]:
    for place, value in _json_values(path):
        if not isinstance(value, dict):
            raise ConfigError(f"{place}: expected an object with title and text.")
        given = {name: item for name, item in value.items() if item not in (None, "")}
        if "text" not in locate(value, _COLUMNS):
            raise ConfigError(f"{place}: no field is called text (or body, or content).")
        items = list(given.values())
        known = locate(given, _COLUMNS)
        others = {name: given[name] for at, name in enumerate(given) if at not in known.values()}
        blank = dict.fromkeys(locate(value, _COLUMNS))
        yield place, blank | {field: items[at] for field, at in known.items()} | {"others": others}


def _json_values(path: Path) -> Iterator[tuple[str, object]]:
    lines, first = _lines(path), True
    for number, line in enumerate(lines, 1):
        if not (text := line.strip().lstrip("\ufeff")) or text.startswith(("#", "//")):
            continue
        try:
            try:
                value = json.loads(text.removesuffix(","), strict=False)
            except ValueError:
                if not first:
                    raise
                # One JSON document, over many lines.
                value = json.loads(text + "\n" + "".join(lines), strict=False)
        except json.JSONDecodeError as error:
            place = f"{path}, line {number + (error.lineno - 1 if text in '[{' else 0)}"
            raise ConfigError(f"{place}: not valid JSON ({error.msg}).") from error
        first = False
        if isinstance(value, dict):
            value = value.get("articles", value)
        if isinstance(value, list):
            yield from ((f"{path}, item {n}", item) for n, item in enumerate(value, 1))
        else:
            yield f"{path}, line {number}", value


def _parsed_document(path: Path) -> dict[str, Any]:
    from mcp_tools.pages.parse import parse_saved_page  # Slow to import, and seldom needed.

    with _opened(path) as file:
        body = file.read()
    try:
        page = parse_saved_page(body)
    except ToolError:
        raise
    except Exception as error:  # One document that trips a parser must not cost the archive.
        raise unparsed(error) from error
    if page.get("kind") == "listing":
        raise ToolError("unreadable", "It is a list of headlines.")
    return page | {"text": page["markdown"], "name": _name(path)}


def _text_document(path: Path) -> dict[str, Any]:
    """Front matter, or lines such as `Date: 2026-03-01` at the top, give the fields."""
    text = "".join(_lines(path)).strip()
    fenced = re.match(r"(---|\+\+\+) *\n(.*?)\n\1 *(?:\n|$)", text[:5000], re.DOTALL)
    head = fenced[2] if fenced else text[:2000].partition("\n\n")[0]
    pairs = re.findall(r"(?m)^([\w -]{1,30}?) ?[:=][ \t]*(.*(?:\n[ \t]*- .*)*)$", head)
    fields: dict[str, Any] = {
        field: re.sub(r"\n[ \t]*- ", "; ", pairs[at][1]).strip(" \t;\"'[]").replace('", "', "; ")
        for field, at in locate([name for name, _ in pairs], _COLUMNS).items()
        if field != "text"
    }
    if fenced or (fields and len(pairs) == len(head.splitlines()) and head != text):
        text = text[fenced.end() if fenced else len(head) :].strip()
    else:
        fields = {}
    first, _, rest = text.partition("\n")
    if not fields.get("title") and rest and len(first) < 200 and not first.endswith("."):
        fields["title"], text = first.strip("# "), rest.lstrip("=-").strip()
    if day := re.match(r"\d{4}-\d\d-\d\d", path.name):
        fields.setdefault("published", day[0])
    return fields | {"text": text, "name": _name(path)}
