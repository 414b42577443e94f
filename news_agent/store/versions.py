"""Queries on the versions of a document, their sign-offs, and the people named in them."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, insert, select, union, update

from news_agent.contract.answers import Claim
from news_agent.contract.events import EVENT_ADAPTER, AnswerEvent, ClaimEvent
from news_agent.contract.review import SignOff
from news_agent.store.base import Transaction
from news_agent.store.runs import RunRow
from news_agent.store.tables import events, runs, sign_offs


def of_document(run: RunRow) -> ColumnElement[bool]:
    """Make the condition on the runs that made, or tried to make, a version of its document."""
    document = func.coalesce(runs.c.first_version, runs.c.id)
    return (runs.c.thread_key == run.thread_key) & (document == run.document)


def newest_after(tx: Transaction, run: RunRow, *, edits_only: bool = False) -> RunRow | None:
    """Find the newest later version, finished or under way. A failed one replaces nothing."""
    query = select(runs).where(
        of_document(run),
        runs.c.position > run.position,
        runs.c.status.not_in(["failed", "cancelled"]),
    )
    if edits_only:
        query = query.where(runs.c.edits.is_not(None))
    row = tx.execute(query.order_by(runs.c.position.desc()).limit(1)).first()
    return RunRow(**row._asdict()) if row else None


def add_sign_off(tx: Transaction, run_id: str, signed: SignOff) -> None:
    row = signed.model_dump(exclude={"user"}) | {"run_id": run_id, "signer": signed.user}
    tx.execute(insert(sign_offs), row)


def owners_helped_by(tx: Transaction, user_id: str) -> list[str]:
    """List the other users whose documents this one has edited or signed."""
    edited = select(runs.c.user_id).where(runs.c.edited_by == user_id)
    signed = select(runs.c.user_id).join(sign_offs).where(sign_offs.c.signer == user_id)
    return [owner for owner in tx.execute(union(edited, signed)).scalars() if owner != user_id]


def touched_by(tx: Transaction, owner_id: str, user_id: str) -> list[RunRow]:
    """Lock and list the owner's later versions in each thread where that user made one."""
    threads = select(runs.c.thread_key).where(
        runs.c.edited_by == user_id, runs.c.user_id == owner_id
    )
    query = select(runs).where(
        runs.c.thread_key.in_(threads.correlate(None)), runs.c.first_version.is_not(None)
    )
    return [RunRow(**row._asdict()) for row in tx.execute(query.with_for_update(key_share=True))]


def remove_signer(tx: Transaction, owner_id: str, user_id: str) -> None:
    """Take a user's name and notes out of the owner's sign-offs. The versions stay signed."""
    owners = select(runs.c.id).where(runs.c.user_id == owner_id, runs.c.id == sign_offs.c.run_id)
    theirs = sign_offs.c.signer == user_id, owners.exists()
    tx.execute(update(sign_offs).where(*theirs).values(signer=None, note=None))


def remove_reviewer(tx: Transaction, run_ids: Sequence[str], user_id: str) -> None:
    """Take a user's name and notes out of the overrides in these logs. The verdicts stay."""

    def unnamed(claim: Claim) -> Claim:
        if not (claim.review and claim.review.user == user_id):
            return claim
        review = claim.review.model_copy(update={"user": None, "note": None})
        return claim.model_copy(update={"review": review})

    query = select(events.c.body).where(
        events.c.run_id.in_(run_ids),
        events.c.type.in_(["claim", "answer"]),
        events.c.body.contains('"review":{'),
    )
    for body in tx.execute(query).scalars().all():
        event = EVENT_ADAPTER.validate_json(body)
        if isinstance(event, ClaimEvent):
            event = event.model_copy(update={"claim": unnamed(event.claim)})
        else:
            assert isinstance(event, AnswerEvent)
            claims = list(map(unnamed, event.answer.claims))
            answer = event.answer.model_copy(update={"claims": claims})
            event = event.model_copy(update={"answer": answer})
        its_row = events.c.run_id == event.run_id, events.c.seq == event.seq
        tx.execute(update(events).where(*its_row).values(body=event.model_dump_json()))
