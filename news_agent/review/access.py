"""Who may do what with a run, and how much of it someone else is shown."""

from collections.abc import Sequence

from news_agent.contract.answers import Answer, Usage
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.contract.review import Role
from news_agent.runs.lifecycle import no_such_run
from news_agent.store import Transaction, runs, shares
from news_agent.store.runs import RunRow
from news_agent.store.shares import Viewer
from news_common.text import is_storable

_WEAKEST_FIRST: tuple[Role, ...] = ("reader", "reviewer", "owner")
# A field that is added to `Run` stays the owner's until it is named here.
_SHARED_FIELDS = (
    *("id", "kind", "query", "status", "as_of", "error", "created_at", "finished_at"),
    *("owner", "revision_of", "first_version", "edited", "edited_by", "sign_offs"),
)


def find(tx: Transaction, viewer: Viewer, run_id: str) -> tuple[RunRow, Role]:
    """Return a run with the viewer's role in it. To anyone without one, it does not exist."""
    run = runs.row(tx, run_id) if is_storable(run_id) else None
    if run and run.user_id == viewer.user_id:
        return run, "owner"
    if run and (role := shares.roles(tx, viewer, [run_id]).get(run_id)):
        return run, role
    raise no_such_run()


def require(tx: Transaction, viewer: Viewer, run_id: str, needed: Role, action: str) -> RunRow:
    run, role = find(tx, viewer, run_id)
    if _WEAKEST_FIRST.index(role) < _WEAKEST_FIRST.index(needed):
        who = "its owner" if needed == "owner" else "its owner or a reviewer"
        message = f"You are a {role} of this document, and only {who} can {action}."
        raise NewsAgentError(ErrorCode.FORBIDDEN, message)
    return run


def lock(tx: Transaction, viewer: Viewer, run_id: str, needed: Role, action: str) -> RunRow:
    """Do as `require` does, under the owner's lock, which orders all changes to a document."""
    tx.lock_user(find(tx, viewer, run_id)[0].user_id)
    return require(tx, viewer, run_id, needed, action)


def seen_by(tx: Transaction, viewer: Viewer, found: Sequence[Run]) -> list[Run]:
    """Keep the runs that the viewer may read, each cut down to what they may see of it."""
    others = [run.id for run in found if run.owner != viewer.user_id]
    roles = shares.roles(tx, viewer, others) if others else {}
    return [
        _shared(run, roles[run.id]) if run.id in roles else run
        for run in found
        if run.id in roles or run.owner == viewer.user_id
    ]


def get(tx: Transaction, viewer: Viewer, run_id: str) -> Run:
    found = runs.listed(tx, runs.with_ids([run_id])) if is_storable(run_id) else []
    for run in seen_by(tx, viewer, found):
        return run
    raise no_such_run()


def shared_answer(answer: Answer) -> Answer:
    """Leave out what belongs to the owner's conversation and account, not to the document."""
    return answer.model_copy(update={"suggestions": [], "usage": Usage(), "files": None})


def _shared(run: Run, role: Role) -> Run:
    fields = {name: getattr(run, name) for name in _SHARED_FIELDS}
    answer = shared_answer(run.answer) if run.answer else None
    return Run(**fields, thread_id="", answer=answer, role=role)
