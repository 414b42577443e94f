"""Queries on the event logs. Whoever appends holds the run's row."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from sqlalchemy import JSON, Integer, Text, bindparam, func, insert, select

from news_agent.contract.events import EVENT_ADAPTER, EventType, LoggedEvent, Status
from news_agent.store.base import Transaction
from news_agent.store.encoding import encode
from news_agent.store.tables import events, runs

_OF_RUN = events.c.run_id == bindparam("run")
# With RETURNING, SQLAlchemy writes many rows in one statement.
_INSERT = insert(events).returning(events.c.seq)
_LAST_SEQ = select(func.coalesce(func.max(events.c.seq), 0)).where(_OF_RUN)
_PAGE = (
    select(events.c.body)
    .where(_OF_RUN, events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
    .limit(bindparam("limit"))
)
_PROGRESS = select(runs.c.status, _LAST_SEQ.scalar_subquery()).where(
    runs.c.id == bindparam("run"), runs.c.user_id == bindparam("user")
)
_SEEN = func.json_each(bindparam("seen", type_=JSON)).table_valued("key", "value")
_NEWS = (
    select(runs.c.id, events.c.body)
    .select_from(_SEEN)
    .join(runs, runs.c.id == _SEEN.c.key)
    .outerjoin(
        events,
        (events.c.run_id == runs.c.id) & (events.c.seq > _SEEN.c.value.cast(Text).cast(Integer)),
    )
    .order_by(events.c.seq)
)


def last_seq(tx: Transaction, run_id: str) -> int:
    return int(tx.execute(_LAST_SEQ, {"run": run_id}).scalar_one())


def append(tx: Transaction, run_id: str, new: Sequence[LoggedEvent]) -> int:
    """Add events to a run's log, and return its last `seq`."""
    after = last_seq(tx, run_id)
    append_after(tx, [(run_id, after, new)])
    return after + len(new)


def append_after(tx: Transaction, logs: Iterable[tuple[str, int, Sequence[LoggedEvent]]]) -> None:
    """Add to several logs. Each entry is a run, its log's last `seq`, and its new events."""
    rows = []
    for run_id, after, new in logs:
        for seq, unnumbered in enumerate(new, after + 1):
            event, body = encode(unnumbered.model_copy(update={"run_id": run_id, "seq": seq}))
            rows.append({"run_id": run_id, "seq": seq, "type": event.type, "body": body})
            tx.announce(run_id, [event])
    if rows:
        tx.execute(_INSERT, rows)


def progress(tx: Transaction, user_id: str, run_id: str) -> tuple[Status, int] | None:
    """Read the run's status and last `seq`, as of one moment."""
    row = tx.execute(_PROGRESS, {"run": run_id, "user": user_id}).first()
    return (row[0], row[1]) if row else None


def page(tx: Transaction, run_id: str, *, after: int, limit: int) -> list[LoggedEvent]:
    bodies = tx.execute(_PAGE, {"run": run_id, "after": after, "limit": limit}).scalars()
    return [_decode(body) for body in bodies]


def news(tx: Transaction, seen: Mapping[str, int]) -> dict[str, list[LoggedEvent]]:
    """Read what each run has logged after the `seq` seen. An erased run is left out."""
    found: dict[str, list[LoggedEvent]] = {}
    for run_id, body in tx.execute(_NEWS, {"seen": seen}):
        found.setdefault(run_id, []).extend([_decode(body)] if body else [])
    return found


def of_types(tx: Transaction, run_id: str, *types: EventType) -> list[LoggedEvent]:
    query = select(events.c.body).where(events.c.run_id == run_id, events.c.type.in_(types))
    return [_decode(body) for body in tx.execute(query.order_by(events.c.seq)).scalars()]


def draft(tx: Transaction, run_id: str) -> list[LoggedEvent]:
    """Read the tokens and claims that no reset has discarded."""
    kept: list[LoggedEvent] = []
    for event in of_types(tx, run_id, "token", "claim", "reset"):
        if event.type == "reset":
            kept.clear()
        else:
            kept.append(event)
    return kept


def _decode(body: str) -> LoggedEvent:
    return cast(LoggedEvent, EVENT_ADAPTER.validate_json(body))
