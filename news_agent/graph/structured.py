"""`output_schema`: the checked answer again, as data."""

import itertools
import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import referencing
from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from pydantic import JsonValue
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from news_agent.checking import CheckedText
from news_agent.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.evidence.fences import defuse
from news_agent.evidence.figures import find_figures
from news_agent.graph.context import RunContext, prompt
from news_agent.models import BudgetSpent, ModelUnavailable
from news_agent.settings import Settings

_MAX_DEPTH = 32
_MAX_NODES = 10_000
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_PROMPT = """\
Fill in the JSON Schema from the facts given, and from nothing else. Use null for whatever the \
facts do not say; never guess. Reply with the JSON alone."""


class _TooMuchWork(Exception):
    pass


def check_schema(schema: dict[str, JsonValue], settings: Settings) -> None:
    if not settings.has_model:
        raise _refusal("needs a model: set OPENAI_API_KEY or OPENAI_BASE_URL")
    references = [
        value
        for key, value in _members(schema, _MAX_DEPTH)
        if key in _REFERENCES and isinstance(value, str)
    ]
    if any(not reference.startswith("#") for reference in references):
        raise _refusal("may only refer to its own parts: a `$ref` must begin with #")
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


async def answer_as_data(ctx: RunContext, checked: CheckedText) -> JsonValue:
    """Null, with a warning, if no valid data could be had."""
    schema = ctx.request.output_schema
    if schema is None or ctx.models is None:
        return None
    facts = "\n".join(f"- {c.text}" for c in checked.claims if c.verdict == "supported")
    problem = "no sentence of the answer is supported"
    if not facts and not _errors(schema, blank := _blank(schema)):
        return blank
    messages = prompt(
        _PROMPT,
        f"Schema: {json.dumps(schema)}\n\nFacts:\n{defuse(facts)}\n\n"
        f"Question: {defuse(ctx.request.query)}",
    )
    for _ in range(2 if facts else 0):
        try:
            reply = await ctx.models.json(
                "AnswerData", schema, messages, step="data", max_tokens=ctx.settings.answer_tokens
            )
        except (ModelUnavailable, BudgetSpent) as error:
            problem = error.message
            break
        data = _grounded(reply, {figure.value for figure in find_figures(facts)}, facts)
        if not (errors := _errors(schema, data)):
            return data
        problem = "; ".join(errors[:3])
        messages += [
            {"role": "assistant", "content": json.dumps(data)},
            {"role": "user", "content": f"That does not fit the schema: {problem}"},
        ]
    ctx.warn(WarningCode.DATA_INVALID, f"The answer has no `data`: {problem}")
    return None


def _grounded(value: Any, figures: set[float], facts: str) -> JsonValue:
    """A number that the checked text does not hold becomes null."""
    if isinstance(value, dict):
        return {key: _grounded(item, figures, facts) for key, item in value.items()}
    if isinstance(value, list):
        return [_grounded(item, figures, facts) for item in value]
    stated: list[tuple[float, str]] = []
    if isinstance(value, str):
        stated = [(f.value, f.text) for f in find_figures(value) if f.unit != "year"]
    elif type(value) in (int, float):
        stated = [(value, str(value))]
    known = all(
        # A percentage may be asked for as a fraction, and a year is part of a date.
        {number, round(number * 100, 6)} & figures or text in facts.replace(",", " ").split()
        for number, text in stated
    )
    return value if known else None


def _blank(schema: dict[str, JsonValue]) -> JsonValue:
    properties = schema.get("properties")
    if isinstance(properties, dict):
        return {k: _blank(v) if isinstance(v, dict) else None for k, v in properties.items()}
    return [] if schema.get("type") == "array" else None


def _validator_class(schema: dict[str, JsonValue]) -> Any:
    return validator_for(schema, default=Draft202012Validator)


def _errors(schema: dict[str, JsonValue], data: JsonValue) -> list[str]:
    try:
        return _validate(schema, data)
    except (_TooMuchWork, RecursionError):
        return ["checking it against the schema takes too many steps"]


def _validate(schema: dict[str, JsonValue], data: JsonValue) -> list[str]:
    count = _node_counter()

    class Counted(dict[str, JsonValue]):
        """A recursive schema can still double its work at each level of the data."""

        def items(self) -> Any:
            count()
            return super().items()

    counted = json.loads(json.dumps(schema), object_hook=Counted)
    # An empty registry, so that nothing is ever downloaded.
    validator = _validator_class(schema)(counted, registry=referencing.Registry())
    return [f"{error.json_path}: {error.message[:100]}" for error in validator.iter_errors(data)]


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
