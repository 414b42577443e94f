"""Show a run as plain text or as JSON. `live.py` shows it on a terminal."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click
from pydantic import BaseModel

from news_agent.cli.options import Display
from news_agent.cli.plain import note, say, unescaped
from news_agent.contract.answers import Answer, Claim
from news_agent.contract.events import (
    AnswerEvent,
    Event,
    NodeEvent,
    PlanEvent,
    ResetEvent,
    WarningEvent,
)
from news_agent.contract.records import ThreadMessage
from news_agent.text.marks import described, standing
from news_common.text import one_line

_STEP_NAMES = {
    "data_fetch_decision_node": "decide",
    "keyword_extraction_node": "queries",
    "tools_node": "fetch",
    "tool_output_summarize_node": "read",
    "summarize_chat_node": "memory",
}
_RESETS = {
    "takeover": "Another worker took over, and is starting the answer again.",
    "rewrite": "Rewriting.",
}
_STEP_LINES = 3
_STEP_CHARS = 160


def print_json(record: BaseModel) -> None:
    # ASCII, so that no control character of any range travels unescaped.
    click.echo(json.dumps(record.model_dump(mode="json")))


class View:
    """Prints only the final answer on stdout, since a pipe cannot take back a draft."""

    def __init__(self, display: Display) -> None:
        self.display = display

    @contextmanager
    def following(self) -> Iterator[None]:
        """Set up the display for one stream's events, and clear it afterwards."""
        yield

    def event(self, event: Event) -> None:
        match event:
            case NodeEvent(node_name="llm_node"):
                pass  # Its output is the whole answer, which is shown anyway.
            case NodeEvent(node_name="summarize_chat_node" | "plan_node") if (
                not self.display.verbose
            ):
                pass
            case NodeEvent(node_name=name, node_output=output):
                self._progress(_STEP_NAMES.get(name, name.removesuffix("_node")), output)
            case ResetEvent(reason=reason):
                self._progress("reset", _RESETS.get(reason, _RESETS["rewrite"]))
            case WarningEvent(message=message):
                self.warning(message)
            case PlanEvent(questions=questions) if not self.display.quiet:
                self.choices("Plan", questions)
            case AnswerEvent(answer=answer):
                self.answer(answer)

    def _progress(self, step: str, output: str) -> None:
        lines = [line for line in unescaped(output).splitlines() if line.strip()]
        if not self.display.verbose:
            hidden = len(lines) - _STEP_LINES
            if hidden > 1:
                lines[_STEP_LINES:] = [f"and {hidden} more"]
            lines = [one_line(line, _STEP_CHARS) for line in lines]
        if not self.display.quiet:
            self.step(step, lines)

    def step(self, name: str, lines: Sequence[str]) -> None:
        for line in lines:
            note(f"{name}: {line}")

    def warning(self, message: str) -> None:
        note(f"Warning: {message}")

    def hint(self, message: str) -> None:
        if message and not self.display.quiet:
            note(message)

    def choices(self, title: str, lines: Sequence[str]) -> None:
        note("\n".join([f"{title}:", *(f"{n}. {line}" for n, line in enumerate(lines, 1))]))

    def answer(self, answer: Answer) -> None:
        say(answer.text)
        if self.display.quotes:
            self.claims(answer.claims)
        self.hint(summary(answer))

    def claims(self, claims: Sequence[Claim]) -> None:
        for claim in claims:
            say(f"\n{described(claim)}: {claim.text}\n  {claim.reason}")
            for evidence in claim.evidence:
                side = f" p. {evidence.page}" if evidence.page else ""
                side += " against:" if evidence.against else ""
                say(f"  [{evidence.source}]{side} “{' '.join(evidence.quote.split())}”")

    def message(self, message: ThreadMessage) -> None:
        say(f"{speaker(message)}:\n{message.content}\n")


class JsonView(View):
    def event(self, event: Event) -> None:
        print_json(event)

    def claims(self, claims: Sequence[Claim]) -> None:
        for claim in claims:
            print_json(claim)

    def message(self, message: ThreadMessage) -> None:
        print_json(message)


class DataView(View):
    def answer(self, answer: Answer) -> None:
        click.echo(json.dumps(answer.data, indent=2))
        self.hint(summary(answer))


def speaker(message: ThreadMessage) -> str:
    name = "You" if message.role == "user" else "News Agent"
    return name if message.status == "succeeded" else f"{name} ({message.status})"


def summary(answer: Answer) -> str:
    """Say in one line how far the answer can be trusted, and what it cost."""
    unruled = [claim for claim in answer.claims if not claim.review]
    verdicts = Counter(map(standing, unruled))
    checked = sum(claim.is_checked for claim in unruled)
    ruled = len(answer.claims) - len(unruled)
    analysis = sum(claim.kind == "analysis" for claim in answer.claims)
    usage = answer.usage
    facts = [
        checked and f"{verdicts['supported']} of {checked} sentences supported",
        verdicts["unsupported"] and f"{verdicts['unsupported']} unsupported",
        verdicts["unconfirmed"] and f"{verdicts['unconfirmed']} unconfirmed",
        ruled and f"{ruled} ruled by a reviewer",
        analysis and f"{analysis} marked as analysis",
        verdicts["background"] and f"{verdicts['background']} unchecked, from general knowledge",
        verdicts["quoted"] and f"{verdicts['quoted']} quoted",
        answer.left_out and f"{answer.left_out} left out",
        answer.outcome == "partial" and "partial",
        answer.claims and answer.mode == "extractive" and "no model",
        (answer.version or 1) > 1 and f"version {answer.version}",
        answer.cached_at and f"written {answer.cached_at.astimezone():%Y-%m-%d %H:%M}",
        usage.total_tokens and f"{usage.total_tokens:,} tokens",
        usage.cost and f"cost {usage.cost:.4f}",
    ]
    return " · ".join(fact for fact in facts if isinstance(fact, str))


def picked(reply: str, choices: Sequence[str]) -> int | None:
    """Return the index that a reply to `View.choices` names, if it names one."""
    return {str(index + 1): index for index in range(len(choices))}.get(reply)
