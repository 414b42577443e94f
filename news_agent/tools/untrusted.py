"""Values from a tool, made safe: of the expected type, bounded and storable."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote, urlsplit

from mcp import types

from news_common.domains import host_of
from news_common.text import is_storable, one_line, storable

_MAX_URL_CHARS = 2000
_MAX_RESULT_CHARS = 2_000_000
_MAX_LITERAL_CHARS = 100_000
_ENDS_A_LINK = re.compile(r'[ <>"]')


def text_of(result: types.CallToolResult) -> list[str]:
    """One text for each block that has any."""
    blocks = [getattr(block, "resource", block) for block in result.content]
    texts, room = [], _MAX_RESULT_CHARS
    for block in blocks:
        if room > 0 and (text := body(getattr(block, "text", None), room)):
            texts.append(text)
            room -= len(text)
    return texts


def data_of(result: types.CallToolResult) -> Any:
    """The structured result, else the JSON in its text, else that text."""
    data = result.structuredContent
    # Servers wrap a result that is not an object like this.
    if data and data.keys() == {"result"}:
        return _decoded(data["result"])
    if data:
        return data
    texts = text_of(result)
    return _decoded(texts[0] if len(texts) == 1 else texts or "")


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        items = [_decoded(item) if isinstance(item, str) else item for item in value]
        return "\n\n".join(items) if items and all(isinstance(i, str) for i in items) else items
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
        # What `str(results)` gives in a server written in Python.
        if len(value) < _MAX_LITERAL_CHARS:
            with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
                return json.loads(json.dumps(ast.literal_eval(value.strip())))
    return value


def first(fields: Mapping[str, Any], *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name)), None)


def body(value: object, limit: int) -> str:
    return storable(value[:limit]).strip() if isinstance(value, str) else ""


def line(value: object, limit: int) -> str:
    return one_line(body(value, limit * 4), limit)


def web_url(value: object) -> str | None:
    if not isinstance(value, str) or len(value) > _MAX_URL_CHARS or not is_storable(value):
        return None
    url = _ENDS_A_LINK.sub(lambda found: quote(found[0]), value.strip())
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    usable = parts.scheme in ("http", "https") and "@" not in parts.netloc and url.isprintable()
    return url if usable and host_of(url) else None


def moment(value: object) -> datetime | None:
    text = line(value, 60)
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            parsed = parse(text)
            return parsed.replace(tzinfo=parsed.tzinfo or UTC).astimezone(UTC)
        except (ValueError, OverflowError):
            continue
    return None
