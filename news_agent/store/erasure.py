"""Deletion, on request and by age."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, exists, select, update

from news_agent.store import audit, shares, usage
from news_agent.store.base import Transaction
from news_agent.store.runs import listed
from news_agent.store.tables import metadata, passages, runs, sign_offs, threads, watches
from news_agent.store.threads import key_of

_BATCH = 200
_IS_SIGNED = exists().where(sign_offs.c.run_id == runs.c.id)


class Erased(NamedTuple):
    runs: int
    threads: int


def erase_thread(tx: Transaction, user_id: str, thread_id: str) -> bool:
    tx.lock_user(user_id)
    key = key_of(user_id, thread_id)
    _clear_outside_our_tables(tx, runs.c.thread_key == key)
    usage.charge_unfinished(tx, user_id, runs.c.thread_key == key)
    return tx.execute(delete(threads).where(threads.c.key == key)).rowcount > 0


def erase_user(tx: Transaction, user_id: str) -> None:
    tx.lock_user(user_id)
    _clear_outside_our_tables(tx, runs.c.user_id == user_id)
    usage.charge_unfinished(tx, user_id, runs.c.user_id == user_id)
    usage.remove_name(tx, user_id)
    audit.remove_name(tx, user_id)
    for table in reversed(metadata.sorted_tables):
        if "user_id" in table.c:
            tx.execute(delete(table).where(table.c.user_id == user_id))


def _clear_outside_our_tables(tx: Transaction, chosen: ColumnElement[bool]) -> None:
    # Locking the live runs first means that no checkpoint can be written after the deletion.
    live = select(runs.c.id, runs.c.job_id).where(chosen, runs.c.finished_at.is_(None))
    rows = tx.execute(live.with_for_update()).all()
    tx.drop_jobs([row.job_id for row in rows])
    for row in rows:
        tx.announce(row.id)
    keys = tx.execute(select(runs.c.checkpoint_key).where(chosen).distinct()).scalars().all()
    for start in range(0, len(keys), _BATCH):
        tx.delete_checkpoints(keys[start : start + _BATCH])


def users_with_runs_before(tx: Transaction, moment: datetime) -> list[str]:
    query = select(runs.c.user_id).where(runs.c.finished_at < moment, ~_IS_SIGNED).distinct()
    return list(tx.execute(query).scalars())


def erase_some_runs_before(tx: Transaction, user_id: str, moment: datetime) -> Erased:
    """Erase one batch of old runs, and the threads that this empties. Signed ones stay."""
    tx.lock_user(user_id)
    old = select(runs.c.id).where(runs.c.user_id == user_id, runs.c.finished_at < moment)
    doomed = tx.execute(old.where(~_IS_SIGNED).limit(_BATCH)).scalars().all()
    _keep_signed_passages(tx, doomed)
    gone = tx.execute(
        delete(runs)
        .where(runs.c.id.in_(doomed))
        .returning(runs.c.thread_key, runs.c.checkpoint_key)
    ).all()
    if not gone:
        return Erased(0, 0)
    thread_keys = {row.thread_key for row in gone}
    in_use = select(runs.c.checkpoint_key).where(runs.c.thread_key.in_(thread_keys)).distinct()
    # A signed turn does not keep alive the thread's summary of the turns that have gone.
    in_use = in_use.where(runs.c.finished_at.is_(None) | (runs.c.finished_at >= moment))
    tx.delete_checkpoints({row.checkpoint_key for row in gone} - set(tx.execute(in_use).scalars()))
    shares.remove_unused(tx, list(thread_keys))
    emptied = delete(threads).where(
        threads.c.key.in_(thread_keys),
        ~exists().where(runs.c.thread_key == threads.c.key),
        ~exists().where(watches.c.thread_key == threads.c.key),
    )
    return Erased(len(gone), tx.execute(emptied).rowcount)


def _keep_signed_passages(tx: Transaction, doomed: Sequence[str]) -> None:
    """Hand to each signed version the passages that it cites, which a later run may hold."""
    its_threads = select(runs.c.thread_key).where(runs.c.id.in_(doomed)).correlate(None)
    for run in listed(tx, runs.c.thread_key.in_(its_threads), _IS_SIGNED):
        cited = [source.id for source in run.answer.sources] if run.answer else []
        its_own = (
            passages.c.thread_key == key_of(run.owner or "", run.thread_id),
            passages.c.source_id.in_(cited),
            passages.c.run_id.in_(doomed),
        )
        tx.execute(update(passages).where(*its_own).values(run_id=run.id))
