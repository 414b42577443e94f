"""`execute(run_id, attempt)`: one attempt at one run, whichever dispatcher offers it."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

import structlog

from news_agent.contract.answers import Usage
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Failure
from news_agent.models.metering import Meter
from news_agent.runs import allowance, lifecycle
from news_agent.runs.backlog import Backlog
from news_agent.runs.job import make_job
from news_agent.runs.journal import AttemptOver, Journal, Timers, patiently
from news_agent.settings import Settings
from news_agent.store import Store, StoreUnavailable, Transaction, runs, usage
from news_agent.store.base import Changes
from news_agent.store.runs import RunRow
from news_agent.telemetry.runs import RunWatch
from news_agent.workflows.job import Finished, Handover, Waiting, Workflow
from news_common.shares import acting_for
from news_common.text import storable
from news_common.tracing import annotate

log = structlog.get_logger()

Outcome = Finished | Waiting | Handover | Failure

_LONG = ("brief", "check")
_UNWIND_SECONDS = 1
_HAND_OVER_SECONDS = 4


class Executor:
    def __init__(self, settings: Settings, store: Store, workflow: Workflow) -> None:
        self._settings = settings
        self._store = store
        self._workflow = workflow
        self._timers = Timers(store)
        self._journals: dict[tuple[str, int], Journal] = {}
        self._attempts: set[asyncio.Task[None]] = set()
        self._last_chance = asyncio.Lock()
        self._out_of_time: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._watch = RunWatch()
        self.draining = False
        self.doubts = Backlog(self._stop_the_replaced)

    async def execute(self, run_id: str, attempt: int) -> None:
        """Make one attempt, and raise nothing. The sweep finds what it could not settle."""
        task = asyncio.create_task(self._execute(run_id, attempt))
        self._attempts.add(task)
        task.add_done_callback(self._attempts.discard)
        await asyncio.wait([task])

    def notice(self, changes: Changes) -> None:
        """Have changed runs looked at again, since a change may have taken them from us."""
        self._watch.committed(changes.runs)
        changed = {id_ for id_, new in changes.runs.items() if not new or new[-1].type == "run"}
        if changed or changes.unknown:
            self.doubts.add(id_ for id_, _ in self._journals if changes.unknown or id_ in changed)

    async def drain(self) -> None:
        """Let the attempts finish for a while, then hand the rest over."""
        self.draining = True
        if self._attempts:
            await asyncio.wait(self._attempts, timeout=self._settings.shutdown_seconds)
        self._out_of_time.set_result(None)
        if self._attempts:
            await asyncio.wait(self._attempts, timeout=_HAND_OVER_SECONDS)
        for task in self._attempts:
            task.cancel()
        self._timers.close()

    async def _execute(self, run_id: str, attempt: int) -> None:
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(run_id=run_id, attempt=attempt)
        try:
            async with AsyncExitStack() as stack:
                if attempt > 1 and await self._is_last_chance(run_id):
                    # One at a time, so that a run that kills its process takes none of these along.
                    await stack.enter_async_context(self._last_chance)
                if not self.draining and await self._attempt(run_id, attempt):
                    return
            await self._store.write(partial(self._give_back, run_id=run_id, attempt=attempt))
        except (AttemptOver, StoreUnavailable):
            log.warning("attempt_dropped")
        except Exception:
            log.exception("attempt_failed")

    async def _is_last_chance(self, run_id: str) -> bool:
        count = partial(runs.crashes, run_id=run_id)
        crashes = await patiently(lambda: self._store.read(count), repeatable=True)
        return crashes > 0 and crashes + 1 >= self._settings.max_attempts

    async def _attempt(self, run_id: str, attempt: int) -> bool:
        """Run the workflow. Return False if the run is unfinished and may still be ours."""
        settings = self._settings

        def begin(tx: Transaction) -> tuple[RunRow, int, int | None] | None:
            begun = lifecycle.begin(tx, run_id, attempt)
            if begun and attempt > 1:
                usage.close_reservation(tx, run_id)
            return begun and (*begun, allowance.tokens_left(tx, settings, begun[0].payer))

        begun = await patiently(lambda: self._store.write(begin), repeatable=True)
        if begun is None:
            return True
        run, last_seq, left = begun
        structlog.contextvars.bind_contextvars(thread_id=run.thread_id, **(run.trace or {}))
        meter = self._meter(run, left)
        journal = self._journals[run_id, attempt] = Journal(self._timers, run, last_seq, meter)
        try:
            with self._watch.attempt(run), acting_for(run.payer):
                outcome = await self._work(journal, meter)
                if isinstance(outcome, Failure):
                    annotate({}, error=str(outcome.code))
                # From here on the fence decides, and our own last commit is no cause for doubt.
                del self._journals[run_id, attempt]
                return await self._settle(journal, outcome, meter)
        finally:
            self._journals.pop((run_id, attempt), None)
            journal.stop(AttemptOver())
            unstored = meter.since(journal.stored_usage)
            if unstored or left is not None:
                with suppress(StoreUnavailable):
                    await self._store.write(
                        lambda tx: allowance.charge_late(tx, run.payer, run_id, unstored)
                    )

    def _meter(self, run: RunRow, allowance_left: int | None) -> Meter:
        settings = self._settings
        budget = settings.brief_token_budget if run.kind in _LONG else settings.run_token_budget
        before = Usage(**run.usage) if run.usage else None
        if allowance_left is None:
            return Meter(budget, before)
        ledger = allowance.StoredLedger(
            self._store,
            settings,
            run.payer,
            run.id,
            seconds=getattr(settings, _deadline_setting(run)),
            spent=before.total_tokens if before else 0,
        )
        return Meter(budget, before, allowance_left=allowance_left, ledger=ledger)

    async def _work(self, journal: Journal, meter: Meter) -> Outcome | None:
        """Await the workflow until its deadline. Return None if it was interrupted."""

        async def call() -> Finished | Waiting | Handover:
            return await self._workflow(make_job(self._store, journal, meter))

        setting = _deadline_setting(journal.run)
        seconds = getattr(self._settings, setting)
        work = asyncio.create_task(call())
        ends: list[asyncio.Future[Any]] = [work, journal.stopped, self._out_of_time]
        try:
            done, _ = await asyncio.wait(ends, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            work.add_done_callback(lambda task: task.cancelled() or task.exception())
            work.cancel()
        if work not in done:
            await asyncio.wait([work], timeout=_UNWIND_SECONDS)
            late = f"The run took longer than {seconds:g} s (NEWS_AGENT_{setting.upper()})."
            return None if done else Failure(code=ErrorCode.DEADLINE_EXCEEDED, message=late)
        try:
            return None if journal.stopped.done() else work.result()
        except AttemptOver:
            return None
        except NewsAgentError as error:
            return Failure(code=error.code, message=error.message, node_name=error.node_name)
        except (Exception, asyncio.CancelledError) as error:
            return _internal_error(error)

    async def _settle(self, journal: Journal, outcome: Outcome | None, meter: Meter) -> bool:
        run = journal.run
        # Whatever goes wrong here also stops the journal, with the reason.
        with suppress(Exception):
            if outcome is None:
                await journal.flush()
                return False
            await journal.write(self._ending(run, outcome, meter), last=True)
            log.info(
                "run_settled", outcome=getattr(outcome, "code", type(outcome).__name__.lower())
            )
            return True
        if isinstance(reason := journal.stopped.result(), AttemptOver):
            return False
        # The store refused something that this run wrote, and would refuse it again.
        await self._store.write(self._ending(run, _internal_error(reason), meter))
        return True

    def _ending(
        self, mine: RunRow, outcome: Outcome, meter: Meter
    ) -> Callable[[Transaction], None]:
        def end(tx: Transaction) -> None:
            run = lifecycle.lock_attempt(tx, mine.user_id, mine.id, mine.attempt)
            if run is None:
                return
            if isinstance(outcome, Finished):
                lifecycle.succeed(tx, run, outcome)
            elif isinstance(outcome, Waiting):
                lifecycle.pause(tx, run, [storable(question) for question in outcome.plan])
            elif isinstance(outcome, Handover):
                lifecycle.hand_over(tx, self._settings, run, outcome)
            else:
                lifecycle.fail(tx, run, outcome)
            allowance.note_if_spent(tx, self._settings, run.payer, meter)
            lifecycle.admit(tx, self._settings, run.user_id)

        return end

    def _give_back(self, tx: Transaction, run_id: str, attempt: int) -> None:
        user_id = runs.user_of(tx, run_id)
        if user_id and (run := lifecycle.lock_attempt(tx, user_id, run_id, attempt)):
            owner = None if self.draining else run.owner
            lifecycle.requeue(tx, self._settings, run, crashed=False, owner=owner)

    async def _stop_the_replaced(self, run_ids: set[str]) -> None:
        doubted = {key: journal for key, journal in self._journals.items() if key[0] in run_ids}
        if doubted:
            live = await self._store.read(lambda tx: runs.live_attempts(tx, run_ids))
            for key in doubted.keys() - live:
                doubted[key].stop(AttemptOver())


def _deadline_setting(run: RunRow) -> str:
    return "brief_deadline_seconds" if run.kind in _LONG else "run_deadline_seconds"


def _internal_error(error: BaseException) -> Failure:
    log.error("run_crashed", exc_info=error)
    return Failure(
        code=ErrorCode.INTERNAL_ERROR,
        message="Something went wrong on our side. The service's log has the details.",
    )
