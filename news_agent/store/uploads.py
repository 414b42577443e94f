"""Queries on users' documents. Whoever writes one holds its user's lock."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, delete, func, insert, select, update

from news_agent.contract.documents import Upload, UploadSummary
from news_agent.contract.records import Page
from news_agent.retrieval.documents import Document
from news_agent.retrieval.uploads import Converted, as_source
from news_agent.store.base import Transaction
from news_agent.store.encoding import cursor_at, newest_first
from news_agent.store.tables import cache_entries, now, passages, runs, thread_uploads, uploads

_SUMMARIES = select(*(column for column in uploads.c if column.name != "text"))
_IN_THREAD = (
    select(thread_uploads.c.upload_id)
    .where(thread_uploads.c.thread_key == bindparam("thread"))
    .order_by(thread_uploads.c.named_at.desc(), thread_uploads.c.upload_id)
)


def add(tx: Transaction, user_id: str, upload_id: str, converted: Converted) -> UploadSummary:
    names = {"id": upload_id, "user_id": user_id, "created_at": now()}
    tx.execute(
        insert(uploads), converted.model_dump() | names | {"characters": len(converted.text)}
    )
    return UploadSummary(**_shown(tx.execute(_SUMMARIES.where(uploads.c.id == upload_id)).one()))


def count(tx: Transaction, user_id: str) -> int:
    return tx.execute(select(func.count()).where(uploads.c.user_id == user_id)).scalar_one()


def get(tx: Transaction, user_id: str, upload_id: str) -> Upload | None:
    query = select(uploads).where(uploads.c.id == upload_id, uploads.c.user_id == user_id)
    row = tx.execute(query).first()
    return Upload(**_shown(row)) if row else None


def page(tx: Transaction, user_id: str, *, cursor: str | None, limit: int) -> Page[UploadSummary]:
    query = _SUMMARIES.where(uploads.c.user_id == user_id)
    query = newest_first(query, uploads.c.created_at, uploads.c.id, cursor)
    rows = tx.execute(query.limit(limit + 1)).all()
    more = cursor_at(rows[limit - 1].created_at, rows[limit - 1].id) if len(rows) > limit else None
    return Page(items=[UploadSummary(**_shown(row)) for row in rows[:limit]], next=more)


def _shown(row: Row[Any]) -> dict[str, Any]:
    with_text = {number for _, number in row.page_starts}
    blank = [number for number in range(1, (row.pages or 0) + 1) if number not in with_text]
    return {**row._asdict(), "pages_without_text": blank}


def owned(tx: Transaction, user_id: str, ids: Sequence[str]) -> set[str]:
    """Keep the ids that name a document of this user's."""
    query = select(uploads.c.id).where(uploads.c.user_id == user_id, uploads.c.id.in_(ids))
    return set(tx.execute(query).scalars()) if ids else set()


def sources(tx: Transaction, user_id: str, ids: Sequence[str]) -> list[Document]:
    query = select(uploads).where(uploads.c.user_id == user_id, uploads.c.id.in_(ids))
    rows = {row.id: row for row in tx.execute(query)}
    return [
        as_source(
            row.id, row.title, row.text, [(at, n) for at, n in row.page_starts], row.created_at
        )
        for row in (rows[id_] for id_ in ids if id_ in rows)
    ]


def attach(tx: Transaction, thread_key: str, ids: set[str]) -> None:
    """Note that a thread uses these documents: for its later runs, and for their deletion."""
    moment = now()
    if rows := [{"thread_key": thread_key, "upload_id": id_, "named_at": moment} for id_ in ids]:
        tx.execute(tx.upsert(thread_uploads, "named_at"), rows)


def in_thread(tx: Transaction, thread_key: str) -> list[str]:
    """List the ids of a thread's documents, the last named first."""
    return list(tx.execute(_IN_THREAD, {"thread": thread_key}).scalars())


def threads_using(tx: Transaction, upload_id: str) -> set[str]:
    query = select(thread_uploads.c.thread_key).where(thread_uploads.c.upload_id == upload_id)
    return set(tx.execute(query).scalars())


def remove(tx: Transaction, upload_id: str) -> list[tuple[str, str]]:
    """Delete a document, with the passages and cache entries of the threads that used it.

    Returns the id and the checkpoint key of each run whose checkpoint may still hold its text.
    """
    using = select(thread_uploads.c.thread_key).where(thread_uploads.c.upload_id == upload_id)
    is_from_it = passages.c.document.contains(upload_id, autoescape=True)
    tx.execute(delete(passages).where(passages.c.thread_key.in_(using), is_from_it))
    tx.execute(delete(cache_entries).where(cache_entries.c.thread_key.in_(using)))
    ended = runs.c.thread_key.in_(using) & runs.c.finished_at.is_not(None)
    # Only a run that succeeded has recorded whether its text drew on a document.
    tx.execute(update(runs).where(ended, runs.c.status != "succeeded").values(private=True))
    begun = ended & (runs.c.begun_attempt > 0)
    last = select(runs.c.checkpoint_key, runs.c.id).where(begun).order_by(runs.c.position)
    newest = {row.checkpoint_key: row.id for row in tx.execute(last)}
    tx.execute(update(runs).where(runs.c.id.in_(newest.values())).values(resumable_since=now()))
    tx.execute(delete(uploads).where(uploads.c.id == upload_id))
    return [(run_id, key) for key, run_id in newest.items()]
