"""Queries on shares. A share names a document by its first version, and covers every version."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, delete, exists, func, insert, or_, select, update

from news_agent.contract.review import Share, ShareRole
from news_agent.store.base import Transaction
from news_agent.store.runs import RunRow
from news_agent.store.tables import runs, shares


@dataclass(frozen=True)
class Viewer:
    """Who is asking: a user, with the groups that the gateway names in this request."""

    user_id: str
    groups: Sequence[str] = ()


# Of a revision that is unfinished or failed, only its owner knows.
IS_A_VERSION = or_(runs.c.status == "succeeded", runs.c.edits.is_not(None))

_COVERS = (shares.c.thread_key == runs.c.thread_key) & (
    shares.c.first_version == func.coalesce(runs.c.first_version, runs.c.id)
)
_SHOWN = select(
    shares.c.id,
    shares.c.user_id.label("user"),
    shares.c.group_name.label("group"),
    shares.c.role,
    shares.c.created_at,
)


def roles(tx: Transaction, viewer: Viewer, run_ids: Sequence[str]) -> dict[str, ShareRole]:
    """Give the viewer's strongest role in each of these runs that was shared with them."""
    query = _shared_with(viewer).add_columns(shares.c.role).where(runs.c.id.in_(run_ids))
    # "reviewer" sorts after "reader", and the last entry of a run stays.
    return {row.id: row.role for row in tx.execute(query.order_by(shares.c.role))}


def is_shared_with(viewer: Viewer) -> ColumnElement[bool]:
    """Make the condition on runs that other users have shared with the viewer."""
    return runs.c.id.in_(_shared_with(viewer).correlate(None))


def of_document(tx: Transaction, run: RunRow) -> list[Share]:
    query = _SHOWN.where(*_of(run)).order_by(shares.c.created_at, shares.c.id)
    return [Share(**row._asdict()) for row in tx.execute(query)]


def add(tx: Transaction, run: RunRow, share: Share) -> None:
    row = share.model_dump(include={"id", "role", "created_at"})
    document = {"thread_key": run.thread_key, "first_version": run.document}
    tx.execute(
        insert(shares), {**row, **document, "user_id": share.user, "group_name": share.group}
    )


def set_role(tx: Transaction, share_id: str, role: ShareRole) -> None:
    tx.execute(update(shares).where(shares.c.id == share_id).values(role=role))


def remove(tx: Transaction, share_id: str) -> None:
    tx.execute(delete(shares).where(shares.c.id == share_id))


def remove_unused(tx: Transaction, thread_keys: Sequence[str]) -> None:
    """Delete the shares of these threads whose documents have no version left."""
    unused = shares.c.thread_key.in_(thread_keys), ~exists().where(_COVERS)
    tx.execute(delete(shares).where(*unused))


def _shared_with(viewer: Viewer) -> Select[str]:
    names_viewer = or_(shares.c.user_id == viewer.user_id, shares.c.group_name.in_(viewer.groups))
    query = select(runs.c.id).join_from(shares, runs, _COVERS)
    return query.where(names_viewer, runs.c.user_id != viewer.user_id, IS_A_VERSION)


def _of(run: RunRow) -> tuple[ColumnElement[bool], ...]:
    return shares.c.thread_key == run.thread_key, shares.c.first_version == run.document
