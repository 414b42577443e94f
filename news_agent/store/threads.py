"""Queries on threads: their counters, transcripts and passages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import bindparam, insert, select, update

from news_agent.contract.records import Page, Run, Thread, ThreadMessage, ThreadSummary, Turn
from news_agent.retrieval.documents import Document
from news_agent.store.base import Transaction
from news_agent.store.encoding import cursor_at, digest, encode, newest_first
from news_agent.store.runs import WITH_ANSWER, public
from news_agent.store.tables import now, passages, runs, threads
from news_common.text import one_line

_TITLE_CHARS = 200
_CORRECTED = "(This answer was corrected. Its new version comes later.)"

_UPDATE = update(threads).where(threads.c.key == bindparam("thread"))
_NEXT_POSITION = _UPDATE.values(last_position=threads.c.last_position + 1).returning(
    threads.c.last_position
)
_NEXT_TURN = _UPDATE.values(last_turn=threads.c.last_turn + 1).returning(threads.c.last_turn)
_RESERVE = _UPDATE.values(last_source_id=threads.c.last_source_id + bindparam("count")).returning(
    threads.c.last_source_id
)
_INSERT = insert(threads).values(last_position=1, last_turn=0, last_source_id=0)
_RUNS = WITH_ANSWER.where(runs.c.thread_key == bindparam("thread"))
_TURNS = (
    _RUNS.where(runs.c.turn > bindparam("after"))
    .order_by(runs.c.turn.desc())
    .limit(bindparam("limit"))
)
_LATEST_BRIEF = (
    _RUNS.where(runs.c.kind == "brief", runs.c.status == "succeeded", runs.c.turn.is_not(None))
    .order_by(runs.c.turn.desc())
    .limit(1)
)
_PASSAGES = select(passages.c.source_id, passages.c.document).where(
    passages.c.thread_key == bindparam("thread"),
    passages.c.source_id.in_(bindparam("ids", expanding=True)),
)


def key_of(user_id: str, thread_id: str) -> str:
    return digest([user_id, thread_id])


def next_position(tx: Transaction, user_id: str, thread_id: str, query: str) -> int:
    """Give the thread's next position, creating it if need be. Needs the user's lock."""
    key, moment = key_of(user_id, thread_id), now()
    position: int | None = tx.execute(
        _NEXT_POSITION, {"thread": key, "updated_at": moment}
    ).scalar()
    if position is None:
        names = {"key": key, "user_id": user_id, "id": thread_id}
        dates = {"created_at": moment, "updated_at": moment}
        tx.execute(_INSERT, {**names, **dates, "title": one_line(query, _TITLE_CHARS)})
    return position or 1


def next_turn(tx: Transaction, key: str) -> int:
    turn: int = tx.execute(_NEXT_TURN, {"thread": key, "updated_at": now()}).scalar_one()
    return turn


def reserve_source_ids(tx: Transaction, key: str, count: int) -> int:
    last: int = tx.execute(_RESERVE, {"thread": key, "count": count}).scalar_one()
    return last - count + 1


def turns(tx: Transaction, key: str, *, after: int, limit: int) -> list[Turn]:
    """Read the newest ended runs, oldest first."""
    rows = tx.execute(_TURNS, {"thread": key, "after": after, "limit": limit}).all()
    found: list[Turn] = []
    edited: set[str] = set()
    for row in rows:
        turn = _turn(public(row), row.turn, private=row.private)
        document = row.first_version or row.id
        # What a person took out of an answer must not come back through an earlier version.
        found.append(replace(turn, text=_CORRECTED, source_ids=[]) if document in edited else turn)
        if row.edits is not None:
            edited.add(document)
    return found[::-1]


def _turn(run: Run, number: int, *, private: bool) -> Turn:
    return Turn(
        number=number,
        run_id=run.id,
        kind=run.kind,
        status=run.status,
        query=run.query,
        text=run.answer.body if run.answer else run.partial_text or "",
        source_ids=[source.id for source in run.answer.sources] if run.answer else [],
        private=private,
    )


def is_private(tx: Transaction, run_id: str) -> bool:
    return bool(tx.execute(select(runs.c.private).where(runs.c.id == run_id)).scalar())


def latest_brief(tx: Transaction, key: str) -> Run | None:
    row = tx.execute(_LATEST_BRIEF, {"thread": key}).first()
    return public(row) if row else None


def keep_documents(tx: Transaction, key: str, run_id: str, documents: Sequence[Document]) -> None:
    rows = [
        {"thread_key": key, "source_id": id_, "run_id": run_id, "document": encode(document)[1]}
        for id_, document in {document.source.id: document for document in documents}.items()
    ]
    if rows:
        # A stored passage never changes, but is kept as long as the newest run that used it.
        # With RETURNING, SQLAlchemy writes many rows in one statement.
        tx.execute(tx.upsert(passages, "run_id").returning(passages.c.source_id), rows)


def documents(tx: Transaction, key: str, source_ids: Sequence[int]) -> list[Document]:
    rows = tx.execute(_PASSAGES, {"thread": key, "ids": list(source_ids)})
    found = {id_: Document.model_validate_json(document) for id_, document in rows}
    return [found[id_] for id_ in dict.fromkeys(source_ids) if id_ in found]


def page(tx: Transaction, user_id: str, *, cursor: str | None, limit: int) -> Page[ThreadSummary]:
    query = select(threads).where(threads.c.user_id == user_id)
    query = newest_first(query, threads.c.updated_at, threads.c.key, cursor)
    rows = tx.execute(query.limit(limit + 1)).all()
    more = cursor_at(rows[limit - 1].updated_at, rows[limit - 1].key) if len(rows) > limit else None
    return Page(items=[ThreadSummary(**row._asdict()) for row in rows[:limit]], next=more)


def get(tx: Transaction, key: str) -> Thread | None:
    thread = tx.execute(select(threads).where(threads.c.key == key)).first()
    if thread is None:
        return None
    rows = tx.execute(_RUNS.order_by(runs.c.position), {"thread": key})
    messages = [message for row in rows for message in _messages(public(row))]
    return Thread(**thread._asdict(), messages=messages)


def _messages(run: Run) -> Iterator[ThreadMessage]:
    question = ThreadMessage(
        role="user", content=run.query, run_id=run.id, status=run.status, created_at=run.created_at
    )
    yield question
    if reply := run.answer.text if run.answer else run.partial_text:
        yield question.model_copy(
            update={"role": "assistant", "content": reply, "created_at": run.finished_at}
        )
