"""`output_schema`: the checked answer again, as data."""

import json
from typing import Any

from pydantic import JsonValue

from news_agent.checking import CheckedText
from news_agent.contract.errors import WarningCode
from news_agent.models import BudgetSpent, ModelUnavailable
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.text.figures import find_figures
from news_agent.text.names import find_names
from news_agent.text.words import terms
from news_agent.workflows.steps.ask import prompt
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.output_schema import schema_errors, without_refused_nulls

_PROMPT = """\
Fill in the JSON Schema from the facts given, and from nothing else. Use null for whatever the \
facts do not say; never guess. Reply with the JSON alone."""


async def answer_as_data(deps: Deps, checked: CheckedText) -> JsonValue:
    """Null, with a warning, if no valid data could be had."""
    schema = deps.request.output_schema
    if schema is None or deps.models is None:
        return None
    facts = "\n".join(f"- {c.text}" for c in checked.claims if c.verdict == "supported")
    problem = "no sentence of the answer is supported"
    if not facts and not schema_errors(
        schema, blank := without_refused_nulls(schema, _blank(schema))
    ):
        return blank
    said = _Said(facts, f"{deps.request.query} {json.dumps(schema, ensure_ascii=False)}")
    messages = prompt(
        _PROMPT,
        f"Schema: {json.dumps(schema)}\n\nFacts:\n{escape_for_prompt(facts)}\n\n"
        f"Question: {escape_for_prompt(deps.request.query)}",
    )
    for _ in range(2 if facts else 0):
        try:
            reply = await deps.models.json(
                "AnswerData", schema, messages, step="data", max_tokens=deps.settings.answer_tokens
            )
        except (ModelUnavailable, BudgetSpent) as error:
            problem = error.message
            break
        data = without_refused_nulls(schema, _grounded(reply, said))
        if not (errors := schema_errors(schema, data)):
            return data
        problem = "; ".join(errors[:3])
        messages += [
            {"role": "assistant", "content": json.dumps(data)},
            {"role": "user", "content": f"That does not fit the schema: {problem}"},
        ]
    deps.stream.warn(WarningCode.DATA_INVALID, f"The answer has no `data`: {problem}")
    return None


class _Said:
    """What the checked text holds. The request may lend names, such as those of an `enum`."""

    def __init__(self, facts: str, request: str) -> None:
        self._figures = {figure.value for figure in find_figures(facts)}
        self._tokens = facts.replace(",", " ").split()
        self._terms = set(terms(f"{facts} {request}"))

    def has_number(self, number: float, text: str) -> bool:
        # A percentage may be asked for as a fraction, and a year is part of a date.
        return bool({number, round(number * 100, 6)} & self._figures) or text in self._tokens

    def has_particulars(self, text: str) -> bool:
        figures = (figure for figure in find_figures(text) if figure.unit != "year")
        return all(self.has_number(figure.value, figure.text) for figure in figures) and not any(
            self._terms.isdisjoint(terms(name.text)) for name in find_names(text)
        )


def _grounded(value: Any, said: _Said) -> JsonValue:
    """A value with a number or a name that the checked text does not hold becomes null."""
    if isinstance(value, dict):
        return {key: _grounded(item, said) for key, item in value.items()}
    if isinstance(value, list):
        return [_grounded(item, said) for item in value]
    if isinstance(value, str):
        return value if said.has_particulars(value) else None
    is_invented = type(value) in (int, float) and not said.has_number(value, str(value))
    return None if is_invented else value


def _blank(schema: dict[str, JsonValue]) -> JsonValue:
    properties = schema.get("properties")
    if isinstance(properties, dict):
        return {k: _blank(v) if isinstance(v, dict) else None for k, v in properties.items()}
    return [] if schema.get("type") == "array" else None
