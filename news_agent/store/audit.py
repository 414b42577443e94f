"""The trail of who approved, edited, signed, shared, exported or deleted what."""

import hashlib
import secrets
from datetime import datetime

import structlog
from pydantic import AwareDatetime, BaseModel
from sqlalchemy import delete, insert, select, update

from news_agent.contract.records import Page
from news_agent.store.base import Transaction
from news_agent.store.encoding import cursor_at, newest_first
from news_agent.store.tables import audit_entries, now


class AuditEntry(BaseModel, frozen=True):
    id: str
    at: AwareDatetime
    action: str
    user_id: str | None
    """Null for the operator, and in the entry that records a user's erasure."""
    target: str
    request_id: str | None
    shared_with: str | None = None
    """Of a share: `user:NAME` or `group:NAME`."""
    role: str | None = None


def entry(action: str, user_id: str | None, target: str) -> AuditEntry:
    return AuditEntry(
        id=secrets.token_hex(8),
        at=now(),
        action=action,
        user_id=user_id,
        target=target,
        request_id=structlog.contextvars.get_contextvars().get("request_id"),
    )


def add(tx: Transaction, new: AuditEntry) -> None:
    """Store an entry. An erased id stays only as its SHA-256, as proof of the erasure."""
    row = new.model_dump()
    if new.action in ("user.delete", "thread.delete"):
        row["target"] = _hashed(new.target)
        same = (audit_entries.c.user_id == new.user_id, audit_entries.c.target == new.target)
        tx.execute(update(audit_entries).where(*same).values(target=row["target"]))
    if new.action == "user.delete":
        row["user_id"] = None
    tx.execute(insert(audit_entries), row)


def remove_name(tx: Transaction, user_id: str) -> None:
    """Leave only the hash of an erased user in other users' records of their shares."""
    given = audit_entries.c.shared_with == f"user:{user_id}"
    tx.execute(update(audit_entries).where(given).values(shared_with=f"user:{_hashed(user_id)}"))


def _hashed(name: str) -> str:
    return "sha256:" + hashlib.sha256(name.encode()).hexdigest()


def page(
    tx: Transaction, *, user_id: str | None, cursor: str | None, limit: int
) -> Page[AuditEntry]:
    query = newest_first(select(audit_entries), audit_entries.c.at, audit_entries.c.id, cursor)
    if user_id is not None:
        query = query.where(audit_entries.c.user_id == user_id)
    rows = tx.execute(query.limit(limit + 1)).all()
    items = [AuditEntry(**row._asdict()) for row in rows[:limit]]
    more = cursor_at(items[-1].at, items[-1].id) if len(rows) > limit else None
    return Page(items=items, next=more)


def delete_before(tx: Transaction, moment: datetime) -> None:
    tx.execute(delete(audit_entries).where(audit_entries.c.at < moment))
