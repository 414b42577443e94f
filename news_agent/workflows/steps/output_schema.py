"""A caller's JSON Schema, checked and applied in bounded time."""

import itertools
import json
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

import pydantic_core
import referencing
from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.validators import extend, validator_for
from pydantic import JsonValue
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.settings import Settings

_MAX_DEPTH = 32
_MAX_NODES = 10_000
_MAX_PATTERNS = 16
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")


class _TooMuchWork(Exception):
    pass


def check_schema(schema: dict[str, JsonValue], settings: Settings) -> None:
    if not settings.has_model:
        raise _refusal("needs a model: set OPENAI_API_KEY or OPENAI_BASE_URL")
    members = list(_members(schema, _MAX_DEPTH))
    references = [value for key, value in members if key in _REFERENCES and isinstance(value, str)]
    if any(not reference.startswith("#") for reference in references):
        raise _refusal("may only refer to its own parts: a `$ref` must begin with #")
    _check_patterns(members)
    try:
        _validator_class(schema).check_schema(schema)
        resolver = referencing.Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        _expand(schema, cache(lambda reference: resolver.lookup(reference).contents))
        _validate(schema, {})
    except _TooMuchWork:
        raise _refusal(f"has over {_MAX_NODES:,} parts once each `$ref` is expanded") from None
    except SchemaError as error:
        raise _refusal(f"is not a valid JSON Schema: {error.message[:200]}") from None
    except (Unresolvable, RecursionError, TypeError, ValueError, AttributeError):
        raise _refusal("has a `$ref` that leads nowhere, or only to itself") from None


def _check_patterns(members: list[tuple[str, JsonValue]]) -> None:
    if any(key == "patternProperties" for key, _ in members):
        raise _refusal("may not use `patternProperties`: name the properties")
    patterns = {value for key, value in members if key == "pattern" and isinstance(value, str)}
    if len(patterns) > _MAX_PATTERNS:
        raise _refusal(f"has over {_MAX_PATTERNS} patterns")
    for pattern in patterns:
        try:
            _matcher(pattern)
        except pydantic_core.SchemaError:
            raise _refusal(
                f"has a pattern that is invalid, too large, or uses look-around or "
                f"back-references: {pattern[:100]}"
            ) from None


@lru_cache(maxsize=_MAX_PATTERNS)
def _matcher(pattern: str) -> pydantic_core.SchemaValidator:
    """In linear time. With Python's own engine, one pattern could stall every stream."""
    return pydantic_core.SchemaValidator(pydantic_core.core_schema.str_schema(pattern=pattern))


def _pattern(_: Any, pattern: str, value: JsonValue, __: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _matcher(pattern).isinstance_python(value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _validator_class(schema: dict[str, JsonValue]) -> Any:
    return validator_for(schema, default=Draft202012Validator)


@cache
def _with_safe_patterns(validator_class: Any) -> Any:
    return extend(validator_class, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def schema_errors(schema: dict[str, JsonValue], data: JsonValue) -> list[str]:
    try:
        return [f"{error.json_path}: {error.message[:100]}" for error in _validate(schema, data)]
    except (_TooMuchWork, RecursionError):
        return ["checking it against the schema takes too many steps"]


def without_refused_nulls(schema: dict[str, JsonValue], data: JsonValue) -> JsonValue:
    """Where a schema allows no null, leaving a member out is the other way to say "unknown"."""
    try:
        errors = _validate(schema, data)
    except (_TooMuchWork, RecursionError):
        return data
    for error in errors:
        errors += error.context
    refused = {tuple(error.absolute_path) for error in errors if error.instance is None}

    def pruned(value: JsonValue, path: tuple[str | int, ...]) -> JsonValue:
        if isinstance(value, dict):
            return {k: pruned(v, (*path, k)) for k, v in value.items() if (*path, k) not in refused}
        if isinstance(value, list):
            return [pruned(v, (*path, n)) for n, v in enumerate(value) if (*path, n) not in refused]
        return value

    return pruned(data, ())


def _validate(schema: dict[str, JsonValue], data: JsonValue) -> list[ValidationError]:
    count = _node_counter()

    class Counted(dict[str, JsonValue]):
        """A recursive schema can still double its work at each level of the data."""

        def items(self) -> Any:
            count()
            return super().items()

        def __contains__(self, key: object) -> bool:
            # A part that named its dialect would be given the stock validator.
            return key != "$schema" and super().__contains__(key)

    counted = json.loads(json.dumps(schema), object_hook=Counted)
    # An empty registry, so that nothing is ever downloaded.
    validator = _with_safe_patterns(_validator_class(schema))(
        counted, registry=referencing.Registry()
    )
    return list(validator.iter_errors(data))


def _expand(schema: JsonValue, look_up: Callable[[str], JsonValue]) -> None:
    """Visit every node as if each `$ref` were written out, but none inside itself."""
    count = _node_counter()

    def visit(node: JsonValue, inside: frozenset[str]) -> None:
        count()
        if isinstance(node, list):
            for item in node:
                visit(item, inside)
        elif isinstance(node, dict):
            for key, item in node.items():
                if key in _REFERENCES and isinstance(item, str) and item not in inside:
                    visit(look_up(item), inside | {item})
                else:
                    visit(item, inside)

    visit(schema, frozenset("#"))


def _node_counter() -> Callable[[], None]:
    visits = itertools.count(1)

    def count() -> None:
        if next(visits) > _MAX_NODES:
            raise _TooMuchWork

    return count


def _members(value: JsonValue, depth: int) -> Iterator[tuple[str, JsonValue]]:
    if depth < 0:
        raise _refusal(f"is nested more than {_MAX_DEPTH} deep")
    if isinstance(value, dict):
        for key, item in value.items():
            yield key, item
            yield from _members(item, depth - 1)
    elif isinstance(value, list):
        for item in value:
            yield from _members(item, depth - 1)


def _refusal(why: str) -> NewsAgentError:
    return NewsAgentError(ErrorCode.INVALID_REQUEST, f"output_schema {why}.")
