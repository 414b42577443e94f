"""Accept a run, as part of the caller's transaction."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import LoggedEvent, NodeEvent
from news_agent.contract.records import Run, RunKind
from news_agent.contract.requests import CHECK_SUBJECTS, RunRequest
from news_agent.contract.review import Edit
from news_agent.runs import allowance, lifecycle, limits, steering
from news_agent.settings import Settings
from news_agent.store import Transaction, audit, events, runs, search, threads, uploads
from news_agent.store.encoding import digest
from news_agent.store.runs import InLine, RunRow
from news_agent.store.tables import now
from news_agent.workflows.job import Finished

_STEERED = "Noted. The brief that is under way in this thread will take that into account."


def new_id(prefix: str) -> str:
    # The time comes first so that new rows sit together in an index.
    return f"{prefix}_{time.time_ns() // 1_000_000:011x}{secrets.token_hex(7)}"


def require_documents(tx: Transaction, user_id: str, ids: Sequence[str]) -> None:
    if missing := sorted(set(ids) - uploads.owned(tx, user_id, ids)):
        raise NewsAgentError(ErrorCode.NOT_FOUND, f"There is no such document: {missing[0]}.")


@dataclass(frozen=True, kw_only=True)
class NewRun:
    user_id: str
    request: RunRequest
    kind: RunKind
    idempotency_key: str | None = None
    trace: dict[str, str] | None = None
    revision_of: str | None = None
    retried: RunRow | None = None
    edits: Sequence[Edit] | None = None
    edited_by: str | None = None
    id: str = field(default_factory=lambda: new_id("run"))

    @classmethod
    def after(cls, earlier: RunRow, trace: dict[str, str] | None, *, retry: bool) -> Self:
        request = earlier.asked().model_copy(update={"if_busy": "enqueue"})
        return cls(
            user_id=earlier.user_id,
            request=request,
            kind=earlier.kind,
            trace=trace,
            revision_of=earlier.revision_of if retry else earlier.id,
            retried=earlier if retry else None,
        )

    @property
    def fingerprint(self) -> str:
        """A hash of what was asked, which leaves out how the reply is delivered."""
        asked = RunRequest.model_fields.keys() - {"user_id", "reply", "events"}
        # Keys that were stored before a field existed must still match.
        asked -= {
            n for n in ("documents", "topics", *CHECK_SUBJECTS) if not getattr(self.request, n)
        }
        if self.edits is not None:
            return digest([self.revision_of, *(edit.model_dump_json() for edit in self.edits)])
        return digest(self.request.model_dump(mode="json", include=asked))


@dataclass(frozen=True)
class Intake:
    settings: Settings
    owner: str | None

    def accept(self, tx: Transaction, new: NewRun) -> Run:
        tx.lock_user(new.user_id)
        if earlier := self._accepted_before(tx, new):
            return earlier
        # A run that only inherits a deleted document goes on without it, and warns.
        if not (new.kind == "watch" or new.retried or new.revision_of or new.request.recheck_of):
            require_documents(tx, new.user_id, new.request.documents)
        thread_id = new.request.thread_id or new_id("thread")
        line = runs.line(tx, new.user_id)
        key = threads.key_of(new.user_id, thread_id)
        busy = [entry for entry in line if entry.thread_key == key]
        if busy and new.request.if_busy == "reject":
            raise NewsAgentError(
                ErrorCode.THREAD_BUSY,
                f"Run {busy[0].id} is under way in this thread. Wait for it, or set `if_busy` to "
                "`enqueue` or `interrupt`.",
            )
        if busy and new.request.if_busy == "interrupt":
            for entry in busy:
                lifecycle.cancel(tx, lifecycle.lock_own(tx, new.user_id, entry.id))
                audit.add(tx, audit.entry("run.interrupt", new.user_id, entry.id))
            lifecycle.admit(tx, self.settings, new.user_id)
            line = runs.line(tx, new.user_id)
        elif busy and busy[0].kind == "brief" and new.kind == "chat" and not new.request.if_busy:
            brief = lifecycle.lock_own(tx, new.user_id, busy[0].id)
            if steering.is_open(brief) and not new.request.documents:
                steering.add(tx, brief, new.request.query)
                return self._acknowledge(tx, self._row(tx, new, thread_id))
        run = self._row(tx, new, thread_id)
        allowance.require_some(tx, self.settings, run.payer)
        self._join_line(tx, run, line)
        runs.add(tx, run)
        if new.edits is None:  # A reviewer's edit must not name a document in the owner's thread.
            uploads.attach(tx, key, uploads.owned(tx, new.user_id, new.request.documents))
        search.index(tx, run.id, search.entry_words(run.user_id, new.request.query))
        opening = [lifecycle.status_event(run, "queued"), *self._inherited_events(tx, new)]
        events.append_after(tx, [(run.id, 0, opening)])
        return run.public()

    def _accepted_before(self, tx: Transaction, new: NewRun) -> Run | None:
        earlier = new.idempotency_key and runs.with_key(tx, new.user_id, new.idempotency_key)
        if not earlier:
            return None
        run_id, fingerprint = earlier
        if fingerprint != new.fingerprint:
            raise NewsAgentError(
                ErrorCode.INVALID_REQUEST,
                "This Idempotency-Key was used with another body. Send a new key.",
            )
        return runs.get(tx, new.user_id, run_id)

    def _row(self, tx: Transaction, new: NewRun, thread_id: str) -> RunRow:
        request = new.request.model_copy(update={"user_id": new.user_id, "thread_id": thread_id})
        key = threads.key_of(new.user_id, thread_id)
        run = RunRow(
            id=new.id,
            user_id=new.user_id,
            thread_id=thread_id,
            thread_key=key,
            position=threads.next_position(tx, new.user_id, thread_id, request.query),
            kind=new.kind,
            status="queued",
            request=request.model_dump_json(include=set(RunRequest.model_fields)),
            checkpoint_key=key if new.kind == "chat" else digest([new.user_id, thread_id, new.id]),
            created_at=now(),
            idempotency_key=new.idempotency_key,
            fingerprint=new.fingerprint if new.idempotency_key else None,
            trace=new.trace,
            revision_of=new.revision_of,
        )
        if new.revision_of:
            run.first_version = lifecycle.document_of(tx, new.revision_of)
        if new.edits is not None:
            _make_edit(tx, run, new)
        if failed := new.retried:
            run.retry_of, run.checkpoint_key = failed.id, failed.checkpoint_key
            run.plan, run.approved, run.steering = failed.plan, failed.approved, failed.steering
            run.steering_closed = failed.steering_closed
        return run

    def _join_line(self, tx: Transaction, run: RunRow, line: Sequence[InLine]) -> None:
        run.place, run.owner = lifecycle.next_place(line), self.owner
        joined = InLine(run.id, run.thread_key, run.kind, run.place, None, run.attempt, run.owner)
        admitted = lifecycle.admissible(tx, self.settings, [*line, joined])
        for entry, priority in admitted:
            job_id = tx.add_job(entry.id, entry.attempt, priority=priority, owner=entry.owner)
            if entry is joined:
                run.priority, run.job_id = priority, job_id
            else:
                runs.save(tx, entry.id, priority=priority, job_id=job_id)
        queued = sum(entry.priority is None for entry in line) - len(admitted)
        if run.priority is None and queued >= self.settings.max_queued_runs:
            raise limits.queue_is_full(self.settings)

    def _inherited_events(self, tx: Transaction, new: NewRun) -> list[LoggedEvent]:
        """Copy the plan and sources of the run that is retried, whose steps will be skipped."""
        return events.of_types(tx, new.retried.id, "plan", "source") if new.retried else []

    def _acknowledge(self, tx: Transaction, run: RunRow) -> Run:
        """Store a chat message that steered a brief as a run that has already succeeded."""
        runs.add(tx, run)
        said = NodeEvent(node_name="llm_node", node_output=_STEERED)
        events.append(tx, run.id, [lifecycle.status_event(run, "running"), said])
        mode = "model" if self.settings.has_model else "extractive"
        answer = Answer(text=_STEERED, body_end=len(_STEERED), mode=mode)
        lifecycle.succeed(tx, run, Finished(answer=answer), remembered=False)
        return run.public(answer)


def _make_edit(tx: Transaction, run: RunRow, new: NewRun) -> None:
    """Have a new run apply edits to the newest version of a document, whatever its kind."""
    earlier = lifecycle.lock_own(tx, run.user_id, new.revision_of or "")
    lifecycle.require_newest(tx, earlier)
    run.edits = [edit.model_dump(exclude_none=True) for edit in new.edits or ()]
    run.edited_by, run.plan, run.private = new.edited_by, earlier.plan, earlier.private
    run.checkpoint_key = digest([run.user_id, run.thread_id, run.id])
    run.steering_closed = True
