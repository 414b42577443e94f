"""`output_schema`: the checked answer again, as data."""

import json
from typing import Any

from pydantic import JsonValue

from news_agent.checking import CheckedText
from news_agent.errors import WarningCode
from news_agent.evidence.fences import defuse
from news_agent.evidence.figures import find_figures
from news_agent.graph.context import RunContext, prompt
from news_agent.graph.output_schema import schema_errors
from news_agent.models import BudgetSpent, ModelUnavailable

_PROMPT = """\
Fill in the JSON Schema from the facts given, and from nothing else. Use null for whatever the \
facts do not say; never guess. Reply with the JSON alone."""


async def answer_as_data(ctx: RunContext, checked: CheckedText) -> JsonValue:
    """Null, with a warning, if no valid data could be had."""
    schema = ctx.request.output_schema
    if schema is None or ctx.models is None:
        return None
    facts = "\n".join(f"- {c.text}" for c in checked.claims if c.verdict == "supported")
    problem = "no sentence of the answer is supported"
    if not facts and not schema_errors(schema, blank := _blank(schema)):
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
        if not (errors := schema_errors(schema, data)):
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
