"""Measure runs by what this process commits, so that replicas never count one thing twice."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Protocol

from news_agent.contract.errors import ErrorCode, WarningCode
from news_agent.contract.events import FINAL_STATUSES, LoggedEvent
from news_agent.telemetry import metrics
from news_common.tracing import Attributes, span

_CODES = frozenset[str]([*ErrorCode, *WarningCode])


class Attempted(Protocol):
    @property
    def kind(self) -> str: ...

    id: str
    thread_id: str
    attempt: int
    created_at: datetime
    trace: dict[str, str] | None


class RunWatch:
    def __init__(self) -> None:
        self._without_text: dict[str, Attempted] = {}

    @contextmanager
    def attempt(self, run: Attempted) -> Iterator[None]:
        # A later attempt has waited for an approval or a takeover, which is another matter.
        if run.attempt == 1:
            metrics.QUEUE_WAIT.labels(run.kind).observe(_age(run))
            self._without_text[run.id] = run
        attributes: Attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.provider.name": "openai",
            "gen_ai.agent.name": run.kind,
            "gen_ai.conversation.id": run.thread_id,
            "news_agent.run.id": run.id,
            "news_agent.run.attempt": run.attempt,
        }
        try:
            with (
                metrics.ATTEMPT_SECONDS.labels(run.kind).time(),
                span(f"invoke_agent {run.kind}", attributes, parent=run.trace or {}),
            ):
                yield
        finally:
            self._without_text.pop(run.id, None)

    def committed(self, logs: Mapping[str, Sequence[LoggedEvent]]) -> None:
        for run_id, events in logs.items():
            for event in events:
                if event.type != "token":
                    _count(event)
                if event.type in ("token", "answer") and run_id in self._without_text:
                    run = self._without_text.pop(run_id)
                    metrics.FIRST_TEXT.labels(run.kind).observe(_age(run))


def _count(event: LoggedEvent) -> None:
    if event.type == "run" and event.status in FINAL_STATUSES:
        metrics.RUNS.labels(event.status).inc()
    elif event.type == "error" or event.type == "warning":
        counter = metrics.RUN_ERRORS if event.type == "error" else metrics.RUN_WARNINGS
        counter.labels(event.code if event.code in _CODES else "other").inc()
    elif event.type == "answer":
        metrics.ANSWERS.labels(event.answer.mode, event.answer.outcome).inc()
        verdicts = [claim.verdict for claim in event.answer.claims if claim.is_checked]
        for verdict in set(verdicts):
            metrics.VERDICTS.labels(verdict).inc(verdicts.count(verdict))


def _age(run: Attempted) -> float:
    """Return the run's age, which is never negative although replicas' clocks differ."""
    return max((datetime.now(UTC) - run.created_at).total_seconds(), 0)
