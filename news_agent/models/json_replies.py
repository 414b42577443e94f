"""Read the JSON in a reply, which may have fences, prose around it or slips of syntax."""

import math
from contextlib import suppress
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from news_agent.models.calls import JsonSchema
from news_agent.models.schemas import fit, schema_of
from news_common.text import storable

T = TypeVar("T", bound=BaseModel)

# Repair takes time on the event loop. Only a server that ignores the cap writes this much.
_MAX_CHARS = 200_000


def parse_as(model: type[T], text: str) -> T:
    """Raises ValueError when nothing in the text fits."""
    schema = schema_of(model)
    fields = schema["properties"]
    value = _load(text)
    # Several values in one text come as a list, and some models wrap theirs in an object.
    values = value if isinstance(value, list) else [value]
    inner = [part for v in values if isinstance(v, dict) and len(v) == 1 for part in v.values()]
    candidates = [v for v in values + inner if isinstance(v, dict) and v.keys() & fields]
    if value == {}:
        candidates.append(value)
    elif isinstance(value, list) and len(fields) == 1 and not candidates:
        candidates.append(dict.fromkeys(fields, value))
    for candidate in candidates:
        with suppress(ValidationError):
            return model.model_validate(fit(candidate, schema))
    raise ValueError(f"No {model.__name__} in the reply.")


def parse_json(schema: JsonSchema, text: str) -> Any:
    """Return the value of the schema's kind. Raises ValueError when there is none."""
    kind = {"object": dict, "array": list}.get(str(schema.get("type")), object)
    value = _load(text)
    for candidate in (value, *(value if isinstance(value, list) else ())):
        if candidate != "" and isinstance(candidate, kind):
            return candidate
    raise ValueError("No JSON in the reply.")


def _load(text: str) -> Any:
    """Return the text's value, or "" if it has none."""
    try:
        return _clean(json_repair.loads(text)) if len(text) <= _MAX_CHARS else ""
    except (ValueError, RecursionError):
        return ""


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not JSON.")
    if isinstance(value, list):
        return [_clean(item) for item in value]
    if isinstance(value, dict):
        return {storable(key): _clean(item) for key, item in value.items()}
    return value
