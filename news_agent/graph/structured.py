"""`output_schema`: the checked answer again, as data."""

import json
from collections.abc import Iterator
from typing import Any

import referencing
from jsonschema import Draft202012Validator, SchemaError, ValidationError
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
_PROMPT = """\
Fill in the JSON Schema from the facts given, and from nothing else. Use null for whatever the \
facts do not say; never guess. Reply with the JSON alone."""


def check_schema(schema: dict[str, JsonValue], settings: Settings) -> None:
    if not settings.has_model:
        raise _refusal("needs a model: set OPENAI_API_KEY or OPENAI_BASE_URL")
    if len(json.dumps(schema)) > settings.max_schema_bytes:
        raise NewsAgentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"output_schema is over {settings.max_schema_bytes} bytes "
            "(NEWS_AGENT_MAX_SCHEMA_BYTES).",
        )
    references = [
        value
        for key, value in _members(schema, _MAX_DEPTH)
        if key in ("$ref", "$dynamicRef", "$recursiveRef") and isinstance(value, str)
    ]
    if any(not reference.startswith("#") for reference in references):
        raise _refusal("may only refer to its own parts: a `$ref` must begin with #")
    try:
        _validator_class(schema).check_schema(schema)
        resolver = referencing.Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for reference in references:
            resolver.lookup(reference)
        _errors(schema, {})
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
        problem = "; ".join(f"{e.json_path}: {e.message[:100]}" for e in errors[:3])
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


def _errors(schema: dict[str, JsonValue], data: JsonValue) -> list[ValidationError]:
    # An empty registry, so that nothing is ever downloaded.
    validator = _validator_class(schema)(schema, registry=referencing.Registry())
    return list(validator.iter_errors(data))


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
