"""Every change of a run's status, each a part of the caller's transaction.

A user's queued and running runs form a line. A run is admitted, and so offered to the dispatchers,
when it is the first of its thread in the line and the user's share allows. Except for `begin`,
these need the user's lock, and `admit` must follow whatever frees a thread.
"""

from collections.abc import Sequence
from dataclasses import asdict

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import (
    AnswerEvent,
    ErrorEvent,
    LoggedEvent,
    ResetEvent,
    RunEvent,
    Status,
)
from news_agent.contract.records import Failure
from news_agent.contract.requests import RunRequest
from news_agent.settings import Settings
from news_agent.store import (
    Transaction,
    deliveries,
    events,
    runs,
    search,
    threads,
    usage,
    versions,
    watches,
)
from news_agent.store.encoding import digest
from news_agent.store.runs import InLine, RunRow
from news_agent.store.tables import now
from news_agent.workflows.job import Finished, Handover
from news_common.text import storable

_OUT_OF_LINE = {"place": None, "priority": None, "job_id": None, "owner": None}


def no_such_run() -> NewsAgentError:
    return NewsAgentError(ErrorCode.NOT_FOUND, "There is no such run.")


def lock_own(tx: Transaction, user_id: str, run_id: str) -> RunRow:
    tx.lock_user(user_id)
    run = runs.lock(tx, run_id)
    if run is None or run.user_id != user_id:
        raise no_such_run()
    return run


def lock_attempt(tx: Transaction, user_id: str, run_id: str, attempt: int) -> RunRow | None:
    """Lock and return the run, if it is still queued or running under this attempt."""
    tx.lock_user(user_id)
    run = runs.lock(tx, run_id)
    return run if run and run.attempt == attempt and run.place is not None else None


def document_of(tx: Transaction, run_id: str) -> str:
    """Name the document that a run's answer is a version of."""
    run = runs.row(tx, run_id)
    return run.document if run else run_id


def require_newest(tx: Transaction, run: RunRow, *, edits_only: bool = False) -> None:
    """Refuse to build on, or to sign, a version that another has replaced or is replacing."""
    if later := versions.newest_after(tx, run, edits_only=edits_only):
        what = (
            f"Run {later.id} has replaced this version. Read that one, and work on it."
            if later.status == "succeeded"
            else f"Run {later.id} is replacing this version. Wait for it, and work on that one."
        )
        raise NewsAgentError(ErrorCode.WRONG_STATE, what)


def status_event(run: RunRow, status: Status) -> RunEvent:
    return RunEvent(thread_id=run.thread_id, status=status)


def next_place(line: Sequence[InLine]) -> int:
    return line[-1].place + 1 if line else 1


def admit(tx: Transaction, settings: Settings, user_id: str) -> None:
    for entry, priority in admissible(tx, settings, runs.line(tx, user_id)):
        job_id = tx.add_job(entry.id, entry.attempt, priority=priority, owner=entry.owner)
        runs.save(tx, entry.id, priority=priority, job_id=job_id)


def admissible(
    tx: Transaction, settings: Settings, line: Sequence[InLine]
) -> list[tuple[InLine, int]]:
    """Choose the runs that may start now, with priorities that fall with the user's load."""
    first_of_thread: dict[str, InLine] = {}
    for entry in line:
        first_of_thread.setdefault(entry.thread_key, entry)
    ready = [entry for entry in first_of_thread.values() if entry.priority is None]
    load = len(first_of_thread) - len(ready)
    share = min(settings.max_running_per_user, settings.max_running)
    room = share - load
    if len(ready) > room:
        # Idle capacity is lent, but one whole share stays free for whoever comes next.
        room = max(room, settings.max_running - share - runs.count_admitted(tx), 0)
    return [(entry, -(load + ahead)) for ahead, entry in enumerate(ready[:room])]


def begin(tx: Transaction, run_id: str, attempt: int) -> tuple[RunRow, int] | None:
    """Mark the run as running. Return it and its last `seq`, unless the attempt is over."""
    run = runs.lock(tx, run_id)
    if run is None or run.attempt != attempt or run.priority is None:
        return None
    news: list[LoggedEvent] = []
    if run.status == "queued":
        news.append(status_event(run, "running"))
    elif events.draft(tx, run_id):
        news.append(ResetEvent(reason="takeover"))
    runs.change(tx, run, status="running", begun_attempt=attempt)
    return run, events.append(tx, run_id, news)


def requeue(
    tx: Transaction, settings: Settings, run: RunRow, *, crashed: bool, owner: str | None
) -> None:
    """Fence the present attempt off, and offer the next."""
    if run.priority is None:
        runs.change(tx, run, owner=owner)
        return
    crashes = run.crashes + (crashed and run.begun_attempt == run.attempt)
    if crashes >= settings.max_attempts:
        message = f"This run's process died {crashes} times in a row (NEWS_AGENT_MAX_ATTEMPTS)."
        fail(tx, run, Failure(code=ErrorCode.TOO_MANY_ATTEMPTS, message=message))
        admit(tx, settings, run.user_id)
        return
    tx.drop_jobs([run.job_id])
    job_id = tx.add_job(run.id, run.attempt + 1, priority=run.priority, owner=owner)
    runs.change(tx, run, attempt=run.attempt + 1, crashes=crashes, job_id=job_id, owner=owner)
    tx.announce(run.id)


def hand_over(tx: Transaction, settings: Settings, run: RunRow, handover: Handover) -> None:
    """Start the run again as another kind. It keeps its id, its log and its place."""
    tx.trim_checkpoints(run.checkpoint_key)
    runs.change(
        tx,
        run,
        kind=handover.kind,
        request=handover.request.model_dump_json(include=set(RunRequest.model_fields)),
        revision_of=handover.revision_of,
        first_version=handover.revision_of and document_of(tx, handover.revision_of),
        checkpoint_key=digest([run.user_id, run.thread_id, run.id]),
    )
    requeue(tx, settings, run, crashed=False, owner=run.owner)


def pause(tx: Transaction, run: RunRow, plan: list[str]) -> None:
    """Have the run wait for approval, holding neither a worker nor its thread."""
    tx.drop_jobs([run.job_id])
    tx.trim_checkpoints(run.checkpoint_key)
    events.append(tx, run.id, [status_event(run, "waiting")])
    runs.change(tx, run, **_OUT_OF_LINE, status="waiting", waiting_since=now(), plan=plan)


def resume(tx: Transaction, run: RunRow, plan: list[str] | None, owner: str | None) -> None:
    events.append(tx, run.id, [status_event(run, "queued")])
    runs.change(
        tx,
        run,
        status="queued",
        place=next_place(runs.line(tx, run.user_id)),
        owner=owner,
        attempt=run.attempt + 1,
        waiting_since=None,
        plan=plan,
        approved=True,
    )


def succeed(tx: Transaction, run: RunRow, finished: Finished, *, remembered: bool = True) -> None:
    """Store the answer and end the run. Only if `remembered` is it a turn for later runs."""
    threads.keep_documents(tx, run.thread_key, run.id, finished.documents)
    news: list[LoggedEvent] = [AnswerEvent(answer=finished.answer), status_event(run, "succeeded")]
    values: dict[str, object] = {
        "answer_seq": events.append(tx, run.id, news) - 1,
        "private": finished.private or run.private,
    }
    said = run.asked().query, finished.answer.title, finished.answer.body
    search.index(tx, run.id, search.entry_words(run.user_id, *said))
    if finished.trial:
        values["trial"] = asdict(finished.trial)
    is_quiet = run.kind == "watch" and run.edits is None and not finished.answer.changes
    if finished.watch_memory is not None:
        watches.remember(tx, run, finished.watch_memory, reported=not is_quiet)
    if run.kind == "watch" and run.edits is None and not is_quiet:
        for channel in watches.channels(tx, run.thread_key):
            deliveries.add(tx, run, channel=channel)
    remembered = remembered and finished.remembered and not is_quiet
    _end(tx, run, "succeeded", values, remembered=remembered, notify=not is_quiet)


def fail(tx: Transaction, run: RunRow, failure: Failure) -> None:
    error = {
        **failure.model_dump(),
        "code": str(failure.code),
        "message": storable(failure.message),
    }
    events.append(tx, run.id, [ErrorEvent(**error), status_event(run, "failed")])
    _end(tx, run, "failed", {"error": error, "partial_text": _draft(tx, run)})


def cancel(tx: Transaction, run: RunRow) -> None:
    """End the run at once. Whoever executes it is fenced off, hears of it, and stops."""
    events.append(tx, run.id, [status_event(run, "cancelled")])
    _end(tx, run, "cancelled", {"partial_text": _draft(tx, run)})


def _draft(tx: Transaction, run: RunRow) -> str | None:
    tokens = [event.text for event in events.draft(tx, run.id) if event.type == "token"]
    return storable("".join(tokens)) or None


def _end(
    tx: Transaction,
    run: RunRow,
    status: Status,
    values: dict[str, object],
    *,
    remembered: bool = True,
    notify: bool = True,
) -> None:
    """Give the run its final status, charge it and queue its webhook."""
    tx.drop_jobs([run.job_id])
    if run.edits is not None:
        # Nobody asked to be told of it, and only a finished edit changes the conversation.
        notify, remembered = False, remembered and status == "succeeded"
    if notify and (webhook := run.asked().webhook):
        deliveries.add(tx, run, url=webhook)
    # A run that never began has no say over checkpoints: another may be writing its thread's.
    if run.begun_attempt:
        if status == "succeeded" and run.checkpoint_key != run.thread_key:
            tx.delete_checkpoints([run.checkpoint_key])
        else:
            tx.trim_checkpoints(run.checkpoint_key)
    if run.usage:
        usage.charge(tx, run.payer, run.usage["steps"])
    if run.begun_attempt:
        usage.close_reservation(tx, run.id)
    turn = threads.next_turn(tx, run.thread_key) if remembered else None
    ended = {"status": status, "turn": turn, "waiting_since": None, "finished_at": now()}
    if run.begun_attempt and status != "succeeded":
        ended["resumable_since"] = now()
    runs.change(tx, run, **_OUT_OF_LINE, **ended, **values)


def approval_expired(settings: Settings) -> Failure:
    return Failure(
        code=ErrorCode.APPROVAL_EXPIRED,
        message=f"The plan was not approved within {settings.approval_days:g} days "
        "(NEWS_AGENT_APPROVAL_DAYS).",
    )
