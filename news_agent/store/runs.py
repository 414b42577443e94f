"""Queries on runs. Those of every turn are built once: building costs as much as running."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, bindparam, func, insert, select, update

from news_agent.contract.answers import Answer
from news_agent.contract.events import AnswerEvent, Status
from news_agent.contract.records import Page, Run, RunKind, RunWarning
from news_agent.contract.requests import RunRequest
from news_agent.contract.review import SignOff
from news_agent.store.base import Transaction
from news_agent.store.encoding import cursor_at, older
from news_agent.store.tables import events, runs, sign_offs


@dataclass(kw_only=True)
class RunRow:
    id: str
    user_id: str
    thread_id: str
    thread_key: str
    position: int
    """Rises through the thread, in the order in which runs were accepted."""
    kind: RunKind
    status: Status
    request: str
    checkpoint_key: str
    created_at: datetime
    idempotency_key: str | None = None
    fingerprint: str | None = None
    trace: dict[str, str] | None = None
    retry_of: str | None = None
    revision_of: str | None = None
    first_version: str | None = None
    edits: list[dict[str, Any]] | None = None
    """Set if the run applies a person's edits. Empty once that person has been erased."""
    edited_by: str | None = None

    place: int | None = None
    """In the user's line. Set while the run is queued or running."""
    priority: int | None = None
    """Set once it is admitted: its thread is free, and a dispatcher may take it."""
    job_id: int | None = None
    owner: str | None = None
    """The only process that may execute it, for as long as that process lives."""
    attempt: int = 1
    """The fence: only this attempt may write."""
    begun_attempt: int = 0
    crashes: int = 0
    usage: dict[str, Any] | None = None

    plan: list[str] | None = None
    approved: bool = False
    waiting_since: datetime | None = None
    steering: list[str] | None = None
    steering_closed: bool = False
    steered_seq: int = 0
    """Of the last acknowledgement, the one event that others add to a running attempt's log."""

    turn: int | None = None
    """Rises through the thread, in the order in which runs ended."""
    answer_seq: int | None = None
    """The answer is stored once, as this event."""
    private: bool = False
    error: dict[str, Any] | None = None
    partial_text: str | None = None
    feedback: dict[str, Any] | None = None
    trial: dict[str, Any] | None = None
    """How it went, if the learned policy chose its depth."""
    finished_at: datetime | None = None
    resumable_since: datetime | None = None
    """Set while a run that failed or was cancelled may have a checkpoint, with pages in it."""

    @property
    def document(self) -> str:
        """What all the versions of its answer share: the id of the run that made the first."""
        return self.first_version or self.id

    @property
    def payer(self) -> str:
        """The user whose tokens and shares it spends. A reviewer's edits cost the owner none."""
        return self.edited_by or self.user_id

    def asked(self) -> RunRequest:
        return RunRequest.model_validate_json(self.request)

    def public(self, answer: Answer | None = None) -> Run:
        request = self.asked()
        shown = {name: getattr(self, name) for name in _SHOWN}
        asked = {name: getattr(request, name) for name in _ASKED}
        return Run(
            **shown, **asked, answer=answer, owner=self.user_id, edited=self.edits is not None
        )


class InLine(NamedTuple):
    id: str
    thread_key: str
    kind: RunKind
    place: int
    priority: int | None
    attempt: int
    owner: str | None


# A row's `owner` is a process, and a run's is its user.
_SHOWN = (Run.model_fields.keys() & {field.name for field in fields(RunRow)}) - {"owner"}
_ASKED = ("query", "metadata", "as_of", "documents", "recheck_of")
_THIS_RUN = runs.c.id == bindparam("run")
_IN_LINE = runs.c.place.is_not(None)
_LOCK = select(runs).where(_THIS_RUN).with_for_update(key_share=True)
_INSERT = insert(runs)
_UPDATE = update(runs).where(_THIS_RUN)
_LINE = (
    select(*runs.c[*InLine._fields])
    .where(runs.c.user_id == bindparam("user"), _IN_LINE)
    .order_by(runs.c.place)
)
_ADMITTED = select(func.count(runs.c.priority)).where(_IN_LINE)
_FENCE = select(runs.c.id, runs.c.attempt, runs.c.status, runs.c.steered_seq)
_FENCE_ONE = _FENCE.where(_THIS_RUN).with_for_update(key_share=True)
_FENCES = _FENCE.where(runs.c.id.in_(bindparam("runs", expanding=True)))
_FREE_FENCES = _FENCES.with_for_update(key_share=True, skip_locked=True)
WITH_ANSWER = select(runs, events.c.body).outerjoin(
    events, (events.c.run_id == runs.c.id) & (events.c.seq == runs.c.answer_seq)
)
_GET = WITH_ANSWER.where(_THIS_RUN, runs.c.user_id == bindparam("user"))


def add(tx: Transaction, run: RunRow) -> None:
    tx.execute(_INSERT, vars(run))


def lock(tx: Transaction, run_id: str) -> RunRow | None:
    row = tx.execute(_LOCK, {"run": run_id}).first()
    return RunRow(**row._asdict()) if row else None


def row(tx: Transaction, run_id: str) -> RunRow | None:
    found = tx.execute(select(runs).where(runs.c.id == run_id)).first()
    return RunRow(**found._asdict()) if found else None


def save(tx: Transaction, run_id: str, **values: object) -> None:
    tx.execute(_UPDATE, {"run": run_id, **values})


def change(tx: Transaction, run: RunRow, **values: object) -> None:
    """Save the values, and keep the row in hand up to date."""
    save(tx, run.id, **values)
    vars(run).update(values)


def user_of(tx: Transaction, run_id: str) -> str | None:
    return tx.execute(select(runs.c.user_id).where(runs.c.id == run_id)).scalar()


def crashes(tx: Transaction, run_id: str) -> int:
    return tx.execute(select(runs.c.crashes).where(runs.c.id == run_id)).scalar() or 0


def line(tx: Transaction, user_id: str) -> list[InLine]:
    """List the user's queued and running runs in the order of their arrival."""
    return [InLine(*row) for row in tx.execute(_LINE, {"user": user_id})]


def count_admitted(tx: Transaction) -> int:
    return tx.execute(_ADMITTED).scalar_one()


def hold(tx: Transaction, run_id: str, attempt: int) -> int | None:
    """The fence: lock the run and return its `steered_seq`, or None if the attempt has lost it."""
    rows = tx.execute(_FENCE_ONE, {"run": run_id}).all()
    return _live_attempts(rows).get((run_id, attempt))


def hold_free(tx: Transaction, run_ids: Collection[str]) -> dict[tuple[str, int], int]:
    """Do as `hold` does for many runs, passing over any that another has locked."""
    return _live_attempts(tx.execute(_FREE_FENCES, {"runs": list(run_ids)}).all())


def live_attempts(tx: Transaction, run_ids: Collection[str]) -> Collection[tuple[str, int]]:
    return _live_attempts(tx.execute(_FENCES, {"runs": list(run_ids)}).all())


def _live_attempts(rows: Collection[Row[*tuple[Any, ...]]]) -> dict[tuple[str, int], int]:
    return {(id_, attempt): seq for id_, attempt, status, seq in rows if status == "running"}


def steering(tx: Transaction, run_id: str) -> list[str]:
    return tx.execute(select(runs.c.steering).where(runs.c.id == run_id)).scalar() or []


def with_key(tx: Transaction, user_id: str, idempotency_key: str) -> tuple[str, str] | None:
    """Find the id and fingerprint of the run that used this idempotency key."""
    query = select(runs.c.id, runs.c.fingerprint).where(
        runs.c.user_id == user_id, runs.c.idempotency_key == idempotency_key
    )
    row = tx.execute(query).first()
    return (row.id, row.fingerprint) if row else None


def later_in_thread(tx: Transaction, run: RunRow, *, retries_only: bool) -> str | None:
    query = select(runs.c.id).where(
        runs.c.thread_key == run.thread_key, runs.c.position > run.position
    )
    query = query.where(runs.c.retry_of == run.id if retries_only else runs.c.edits.is_(None))
    return tx.execute(query.limit(1)).scalar()


def waiting_before(tx: Transaction, moment: datetime) -> list[tuple[str, str]]:
    """List the runs that have waited for approval since before then, as (user, run)."""
    query = select(runs.c.user_id, runs.c.id).where(runs.c.waiting_since < moment)
    return [(user_id, run_id) for user_id, run_id in tx.execute(query)]


def resumable_before(tx: Transaction, moment: datetime) -> list[tuple[str, str, str]]:
    """List the runs that stopped before then, as (user, run, checkpoint key)."""
    query = select(runs.c.user_id, runs.c.id, runs.c.checkpoint_key)
    rows = tx.execute(query.where(runs.c.resumable_since < moment))
    return [(user_id, run_id, key) for user_id, run_id, key in rows]


def heirs_of_checkpoint(tx: Transaction, run: RunRow) -> list[RunRow]:
    """The later runs that share its checkpoint: retries, or the next turns of its thread."""
    query = select(runs).where(
        runs.c.thread_key == run.thread_key,
        runs.c.position > run.position,
        runs.c.checkpoint_key == run.checkpoint_key,
    )
    return [RunRow(**row._asdict()) for row in tx.execute(query)]


def get(tx: Transaction, user_id: str, run_id: str) -> Run | None:
    row = tx.execute(_GET, {"run": run_id, "user": user_id}).first()
    return _completed(tx, [public(row)])[0] if row else None


def of_user(user_id: str) -> ColumnElement[bool]:
    return runs.c.user_id == user_id


def with_ids(run_ids: Collection[str]) -> ColumnElement[bool]:
    return runs.c.id.in_(run_ids)


def filters(
    *, status: Status | None, thread_key: str | None, kind: RunKind | None, cursor: str | None
) -> list[ColumnElement[bool]]:
    """Make the conditions on the runs of a list."""
    wanted = older(runs.c.created_at, runs.c.id, cursor)
    for name, value in {"status": status, "thread_key": thread_key, "kind": kind}.items():
        if value is not None:
            wanted.append(runs.c[name] == value)
    # These say nothing new, but let a small index answer.
    if status in ("queued", "running"):
        wanted.append(_IN_LINE)
    elif status == "waiting":
        wanted.append(runs.c.waiting_since.is_not(None))
    return wanted


def listed(tx: Transaction, *chosen: ColumnElement[bool], limit: int | None = None) -> list[Run]:
    """Read the chosen runs, newest first."""
    query = WITH_ANSWER.where(*chosen).order_by(runs.c.created_at.desc(), runs.c.id.desc())
    return _completed(tx, [public(row) for row in tx.execute(query.limit(limit)).all()])


def page(tx: Transaction, chosen: Sequence[ColumnElement[bool]], limit: int) -> Page[Run]:
    found = listed(tx, *chosen, limit=limit + 1)
    items = found[:limit]
    more = cursor_at(items[-1].created_at, items[-1].id) if len(found) > limit else None
    return Page(items=items, next=more)


def _completed(tx: Transaction, found: list[Run]) -> list[Run]:
    """Add each run's sign-offs, and its warnings, which are stored only in its log."""
    logged: dict[str, list[RunWarning]] = {run.id: [] for run in found}
    query = select(events.c.run_id, events.c.body).where(
        events.c.run_id.in_(logged), events.c.type == "warning"
    )
    for run_id, body in tx.execute(query.order_by(events.c.seq)):
        warning = RunWarning.model_validate_json(body)
        # A step that is run again after a takeover warns again.
        if warning not in logged[run_id]:
            logged[run_id].append(warning)
    signed: dict[str, list[SignOff]] = {run.id: [] for run in found}
    signatures = select(sign_offs, sign_offs.c.signer.label("user")).order_by(sign_offs.c.at)
    for one in tx.execute(signatures.where(sign_offs.c.run_id.in_(signed))):
        signed[one.run_id].append(SignOff(**one._asdict()))
    return [
        run.model_copy(update={"warnings": logged[run.id], "sign_offs": signed[run.id]})
        for run in found
    ]


def public(row: Row[*tuple[Any, ...]]) -> Run:
    """Make the run that clients see from a row of `WITH_ANSWER`."""
    columns = row._asdict()
    body = columns.pop("body")
    return RunRow(**columns).public(AnswerEvent.model_validate_json(body).answer if body else None)


def request(tx: Transaction, thread_key: str, run_id: str) -> RunRequest | None:
    query = select(runs.c.request).where(runs.c.id == run_id, runs.c.thread_key == thread_key)
    stored = tx.execute(query).scalar()
    return RunRequest.model_validate_json(stored) if stored else None


def count_in_thread(tx: Transaction, thread_key: str) -> int:
    return tx.execute(select(func.count()).where(runs.c.thread_key == thread_key)).scalar_one()
