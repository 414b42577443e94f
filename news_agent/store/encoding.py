"""Records as stored text, pairs as keys, and positions in a list as cursors."""

import base64
import hashlib
import json
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import BaseModel, JsonValue
from pydantic_core import PydanticSerializationError
from sqlalchemy import Column, ColumnElement, Select, or_

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_common.text import is_storable, storable

Record = TypeVar("Record", bound=BaseModel)
Query = TypeVar("Query", bound=Select[*tuple[Any, ...]])


def encode(record: Record) -> tuple[Record, str]:
    """Return the record, with any lone surrogate replaced, and its JSON."""
    try:
        return record, record.model_dump_json()
    except PydanticSerializationError:
        mended = storable(json.dumps(record.model_dump(), ensure_ascii=False, default=str))
        return record.model_validate_json(mended), mended


def digest(value: JsonValue) -> str:
    """Make a short key. Hashing the JSON keeps ("a", "bc") apart from ("ab", "c")."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def cursor_at(moment: datetime, key: str) -> str:
    return base64.urlsafe_b64encode(f"{moment.isoformat()} {key}".encode()).decode().rstrip("=")


def newest_first(
    query: Query, moment: Column[datetime], key: Column[str], cursor: str | None
) -> Query:
    return query.order_by(moment.desc(), key.desc()).where(*older(moment, key, cursor))


def older(
    moment: Column[datetime], key: Column[str], cursor: str | None
) -> list[ColumnElement[bool]]:
    """Make the conditions on the rows that come after a cursor, in a list with the newest first."""
    if not cursor:
        return []
    last_moment, last_key = _read_cursor(cursor)
    return [moment <= last_moment, or_(moment < last_moment, key < last_key)]


def _read_cursor(cursor: str) -> tuple[datetime, str]:
    try:
        moment, key = base64.urlsafe_b64decode(cursor + "==").decode().split(" ")
        if is_storable(key):
            return datetime.fromisoformat(moment).astimezone(UTC), key
    except (ValueError, OverflowError):
        pass
    raise NewsAgentError(ErrorCode.INVALID_REQUEST, "cursor: pass the `next` of an earlier page.")
