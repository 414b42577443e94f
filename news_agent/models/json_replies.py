"""Find the JSON in a reply that may have fences, prose or a missing end."""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn, TypeVar

import pydantic_core
from pydantic import BaseModel, ValidationError

from news_agent.models.calls import JsonSchema
from news_agent.models.schemas import fit, schema_of
from news_common.text import storable

T = TypeVar("T", bound=BaseModel)

_OPENING = re.compile(r"[{\[]")
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*"?)|,(?=\s*+[}\]])', re.DOTALL)
_MAX_STARTS = 50


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON.")


_DECODER = json.JSONDecoder(strict=False, parse_constant=_refuse)


def parse_as(model: type[T], text: str) -> T:
    """Raises ValueError when nothing in the text fits."""
    schema = schema_of(model)
    fields = schema["properties"]
    for value in _values(text, salvage=True):
        if isinstance(value, list) and len(fields) == 1:
            value = dict.fromkeys(fields, value)
        elif isinstance(value, dict) and len(value) == 1 and not value.keys() & fields:
            (value,) = value.values()
        if isinstance(value, dict) and (not value or value.keys() & fields):
            try:
                return model.model_validate(fit(value, schema))
            except ValidationError:
                continue
    raise ValueError(f"No {model.__name__} in the reply.")


def parse_json(schema: JsonSchema, text: str) -> Any:
    """The first whole value of the schema's kind. Raises ValueError when there is none."""
    kind = {"object": dict, "array": list}.get(str(schema.get("type")), object)
    for value in _values(text, salvage=False):
        if isinstance(value, kind):
            return value
    raise ValueError("No JSON in the reply.")


def _values(text: str, *, salvage: bool) -> Iterator[Any]:
    position = 0
    for _ in range(_MAX_STARTS):
        opening = _OPENING.search(text, position)
        # Without a bracket, the reply can only be a bare string or number.
        if not opening and position:
            return
        start = opening.start() if opening else 0
        text = _STRING_OR_LAST_COMMA.sub(lambda found: found[1] or "", text[start:].strip())
        try:
            value, position = _DECODER.raw_decode(text)
            yield _clean(value)
        except (ValueError, RecursionError) as error:
            if salvage and (value := _whole_part(text)):
                yield _clean(value)
            # Going on from the fault keeps a part of a broken value from passing as the reply.
            position = max(1, getattr(error, "pos", len(text)))


def _whole_part(text: str) -> Any:
    """What was complete of an object when the reply hit its cap."""
    try:
        value = pydantic_core.from_json(text, allow_partial=True, allow_inf_nan=False)
    except ValueError:
        return None
    if not isinstance(value, dict) or not value:
        return None
    last = next(reversed(value.values()))
    if isinstance(last, list) and last and not isinstance(last[-1], str):
        last.pop()
    return value


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list):
        return [_clean(item) for item in value]
    if isinstance(value, dict):
        return {storable(key): _clean(item) for key, item in value.items()}
    return value
