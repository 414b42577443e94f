"""What a user can do to a run that exists. Each takes the run, locked."""

from dataclasses import replace
from datetime import date, timedelta

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import FINAL_STATUSES
from news_agent.contract.records import Feedback
from news_agent.contract.requests import RunRequest
from news_agent.contract.review import Edit
from news_agent.runs import lifecycle
from news_agent.runs.intake import Intake, NewRun
from news_agent.settings import Settings
from news_agent.store import Transaction, runs
from news_agent.store.runs import RunRow
from news_agent.store.tables import now
from news_common.text import one_line

_QUERY_CHARS = 200
_KEPT_IN_A_RECHECK = {
    "timezone",
    "include_domains",
    "exclude_domains",
    "documents",
    "language",
    "nodes",
    "metadata",
}


def cancel(tx: Transaction, settings: Settings, run: RunRow) -> None:
    if run.status not in FINAL_STATUSES:
        lifecycle.cancel(tx, run)
        lifecycle.admit(tx, settings, run.user_id)


def approve(tx: Transaction, intake: Intake, run: RunRow, questions: list[str] | None) -> None:
    if run.approved:
        return
    if run.waiting_since is None:
        raise _wrong_state(f"This run is {run.status}, not waiting for approval.")
    if now() - run.waiting_since > timedelta(days=intake.settings.approval_days):
        expired = lifecycle.approval_expired(intake.settings)
        raise NewsAgentError(expired.code, expired.message, status=409)
    lifecycle.resume(tx, run, questions or run.plan, intake.owner)
    lifecycle.admit(tx, intake.settings, run.user_id)


def rate(tx: Transaction, run: RunRow, feedback: Feedback) -> None:
    runs.change(tx, run, feedback=feedback.model_dump())


def retry_of(tx: Transaction, run: RunRow, trace: dict[str, str] | None) -> NewRun:
    if run.status not in ("failed", "cancelled"):
        raise _wrong_state(f"Only a failed or cancelled run can be retried; this is {run.status}.")
    if run.edits is not None:
        if run.edited_by != run.user_id:
            raise _wrong_state("These were a reviewer's edits, which only they can send again.")
        edits = [Edit(**edit) for edit in run.edits]
        return replace(NewRun.after(run, trace, retry=True), edits=edits, edited_by=run.edited_by)
    # A brief's checkpoint moves on with its retry. A turn's does with the thread, as a watch does.
    stands_alone = run.kind in ("brief", "check")
    if later := runs.later_in_thread(tx, run, retries_only=stands_alone):
        raise _wrong_state(
            f"Only the newest turn of a thread can be retried, and {later} came later."
            if not stands_alone
            else f"This run has been retried already, as {later}."
        )
    if run.revision_of:
        lifecycle.require_newest(tx, run, edits_only=True)
    return NewRun.after(run, trace, retry=True)


def revision_of(tx: Transaction, run: RunRow, message: str, trace: dict[str, str] | None) -> NewRun:
    if run.kind != "brief" or run.status != "succeeded":
        raise _wrong_state(
            f"Only a brief that has succeeded can be revised; this {run.kind} is {run.status}."
        )
    # A revision of the version before them would lose a person's edits.
    lifecycle.require_newest(tx, run, edits_only=True)
    new = NewRun.after(run, trace, retry=False)
    changed = {"query": message, "kind": "brief", "approve_plan": False, "fresh": True}
    return replace(new, request=new.request.model_copy(update=changed))


def recheck_of(run: RunRow, as_of: date | None, trace: dict[str, str] | None) -> NewRun:
    """Make the run that checks this one's answer again, with its sites and documents."""
    if run.status != "succeeded":
        raise _wrong_state(f"Only an answer can be checked again; this run is {run.status}.")
    earlier = run.asked()
    request = RunRequest(
        **earlier.model_dump(include=_KEPT_IN_A_RECHECK),
        search=earlier.search or not earlier.documents,
        thread_id=run.thread_id,
        query=f"Check again: {one_line(earlier.query.removeprefix('Check again: '), _QUERY_CHARS)}",
        kind="check",
        recheck_of=run.id,
        as_of=as_of,
        fresh=True,
    )
    return NewRun(user_id=run.user_id, request=request, kind="check", trace=trace)


def _wrong_state(message: str) -> NewsAgentError:
    return NewsAgentError(ErrorCode.WRONG_STATE, message)
