"""What every door calls. Another user's run or thread does not exist."""

import asyncio
import builtins
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from datetime import date
from typing import Self

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.events import Event, Status
from news_agent.contract.records import (
    PAGE_SIZE,
    Feedback,
    Page,
    Run,
    RunKind,
    Thread,
    ThreadSummary,
)
from news_agent.contract.requests import RunRequest
from news_agent.runs import controls, lifecycle, limits, steering
from news_agent.runs.channels import Channels
from news_agent.runs.deliveries import Deliveries
from news_agent.runs.direct import DirectWork
from news_agent.runs.executor import Executor
from news_agent.runs.feeds import Feeds, shutting_down
from news_agent.runs.intake import Intake, NewRun
from news_agent.runs.upkeep import PRUNE_SECONDS, Pruned, Upkeep, every
from news_agent.runs.watches import SCHEDULE_SECONDS, Watches
from news_agent.runs.webhooks import Webhooks
from news_agent.settings import Settings
from news_agent.store import Store, Transaction, erasure, runs, threads
from news_agent.store.runs import RunRow
from news_agent.store.tasks import background
from news_agent.workflows.job import Workflow
from news_common.text import is_storable, one_line, storable

Validate = Callable[[RunRequest], None]
Trace = Mapping[str, str]

_PAST_ANY_EVENT = 2**31


class Runs:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        workflow: Workflow,
        *,
        own_runs_only: bool,
        validate: Validate | None,
    ) -> None:
        self._settings = settings
        self._store = store
        self._validate = validate
        self._feeds = Feeds(store)
        self._executor = Executor(settings, store, workflow)
        self._dispatcher = store.dispatcher(self._executor.execute, own_runs_only=own_runs_only)
        self._upkeep = Upkeep(settings, store, self._dispatcher)
        self._drained: asyncio.Task[None] | None = None
        self.direct = DirectWork(settings, store)
        self.webhooks = Webhooks(settings, store)
        self.channels = Channels(settings, store)
        self._deliveries = Deliveries(store, self._dispatcher, self.webhooks, self.channels)
        self.watches = Watches(
            settings, store, lambda: self.intake, self.webhooks, self.channels, self._vet
        )

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        settings: Settings,
        store: Store,
        workflow: Workflow,
        *,
        own_runs_only: bool = False,
        validate: Validate | None = None,
    ) -> AsyncIterator[Self]:
        """Start executing runs. `validate` may refuse a request by raising `NewsAgentError`."""
        self = cls(settings, store, workflow, own_runs_only=own_runs_only, validate=validate)
        with store.subscribed(self._feeds.notice), store.subscribed(self._executor.notice):
            async with (
                self._dispatcher.running(),
                self._deliveries.running(),
                background(
                    self._feeds.stale.work_off(),
                    self._executor.doubts.work_off(),
                    every(self._dispatcher.sweep_seconds, self._upkeep.sweep),
                    every(PRUNE_SECONDS, self._upkeep.prune),
                    # A command that works alone would not stay to finish a check.
                    *([] if own_runs_only else [every(SCHEDULE_SECONDS, self.watches.start_due)]),
                ),
            ):
                try:
                    yield self
                finally:
                    await self.drain()

    @property
    def intake(self) -> Intake:
        """For starting a run inside a transaction of the caller's own."""
        return Intake(self._settings, self._dispatcher.owner)

    async def start(
        self,
        user_id: str,
        request: RunRequest,
        *,
        idempotency_key: str | None = None,
        trace: Trace | None = None,
    ) -> Run:
        limits.check_id(self._settings, "user_id", user_id)
        if idempotency_key is not None:
            limits.check_id(self._settings, "Idempotency-Key", idempotency_key)
        await self._vet(request)
        new = NewRun(
            user_id=user_id,
            request=request,
            kind=request.kind,
            idempotency_key=idempotency_key,
            trace=kept_trace(trace),
        )
        return await self._store.write(lambda tx: self.intake.accept(tx, new))

    async def get(self, user_id: str, run_id: str) -> Run:
        self._check_ids(user_id, run_id)
        return await self._store.read(lambda tx: _get(tx, user_id, run_id))

    async def list(
        self,
        user_id: str,
        *,
        status: Status | None = None,
        thread_id: str | None = None,
        kind: RunKind | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
    ) -> Page[Run]:
        self._check_ids(user_id)
        key = None if thread_id is None else threads.key_of(user_id, thread_id)
        chosen = runs.filters(status=status, thread_key=key, kind=kind, cursor=cursor)
        own = [runs.of_user(user_id), *chosen]
        return await self._store.read(lambda tx: runs.page(tx, own, limit))

    async def follow(
        self, user_id: str, run_id: str, after: int = 0
    ) -> AsyncGenerator[Event, None]:
        """Yield the events after that `seq`, stored and to come, then one `DoneEvent`."""
        self._check_ids(user_id, run_id)
        async with aclosing(self._feeds.follow(user_id, run_id, max(after, 0))) as events:
            async for event in events:
                yield event

    async def wait(self, user_id: str, run_id: str) -> Run:
        """Return the run once it has ended or is waiting."""
        async for _ in self.follow(user_id, run_id, _PAST_ANY_EVENT):
            pass
        return await self.get(user_id, run_id)

    async def cancel(self, user_id: str, run_id: str) -> Run:
        return await self._change(
            user_id, run_id, lambda tx, run: controls.cancel(tx, self._settings, run)
        )

    async def approve(
        self, user_id: str, run_id: str, questions: builtins.list[str] | None = None
    ) -> Run:
        if questions is not None:
            limits.check_questions(self._settings, questions)
        return await self._change(
            user_id, run_id, lambda tx, run: controls.approve(tx, self.intake, run, questions)
        )

    async def steer(self, user_id: str, run_id: str, message: str) -> Run:
        limits.check_words(self._settings, "message", message)
        return await self._change(user_id, run_id, lambda tx, run: steering.add(tx, run, message))

    async def feedback(self, user_id: str, run_id: str, feedback: Feedback) -> Run:
        limits.check_length(self._settings, "comment", feedback.comment or "")
        return await self._change(user_id, run_id, lambda tx, run: controls.rate(tx, run, feedback))

    async def retry(self, user_id: str, run_id: str, *, trace: Trace | None = None) -> Run:
        """Start a run that continues from this one's checkpoint."""
        return await self._start_after(
            user_id, run_id, lambda tx, run: controls.retry_of(tx, run, kept_trace(trace))
        )

    async def revise(
        self, user_id: str, run_id: str, message: str, *, trace: Trace | None = None
    ) -> Run:
        """Start a run that writes the brief's next version."""
        limits.check_words(self._settings, "message", message)
        return await self._start_after(
            user_id,
            run_id,
            lambda tx, run: controls.revision_of(tx, run, message, kept_trace(trace)),
        )

    async def recheck(
        self, user_id: str, run_id: str, as_of: date | None = None, *, trace: Trace | None = None
    ) -> Run:
        """Start a run that checks this one's answer against today's pages and news."""
        return await self._start_after(
            user_id, run_id, lambda _, run: controls.recheck_of(run, as_of, kept_trace(trace))
        )

    async def threads(
        self, user_id: str, *, cursor: str | None = None, limit: int = PAGE_SIZE
    ) -> Page[ThreadSummary]:
        self._check_ids(user_id)
        return await self._store.read(
            lambda tx: threads.page(tx, user_id, cursor=cursor, limit=limit)
        )

    async def thread(self, user_id: str, thread_id: str) -> Thread:
        key = threads.key_of(user_id, thread_id)
        if thread := await self._store.read(lambda tx: threads.get(tx, key)):
            return thread
        raise _no_such_thread()

    async def whole_thread(self, user_id: str, thread_id: str) -> builtins.list[Run]:
        """Read all of a thread's runs for an export, oldest first."""
        key = threads.key_of(user_id, thread_id)
        count = await self._store.read(lambda tx: runs.count_in_thread(tx, key))
        limits.check_export(self._settings, count)
        page = await self.list(user_id, thread_id=thread_id)
        found = [*page.items]
        while page.next:
            page = await self.list(user_id, thread_id=thread_id, cursor=page.next)
            found += page.items
        if not found:
            raise _no_such_thread()
        return found[::-1]

    async def delete_thread(self, user_id: str, thread_id: str) -> None:
        def erase(tx: Transaction) -> None:
            if not erasure.erase_thread(tx, user_id, thread_id):
                raise _no_such_thread()
            lifecycle.admit(tx, self._settings, user_id)

        self._check_ids(user_id)
        await self._store.write(erase)
        await self._store.scrub()

    async def delete_user(self, user_id: str) -> None:
        self._check_ids(user_id)
        await self._store.write(lambda tx: erasure.erase_user(tx, user_id))
        await self._store.scrub()

    async def prune(self) -> Pruned:
        return await self._upkeep.prune()

    async def require_ready(self) -> None:
        """Raise, with the cause, unless this replica can take work."""
        self.refuse_while_draining()
        await self._store.probe()

    async def drain(self) -> None:
        """Take no more work, finish or hand over what runs, then let the followers go."""
        self._drained = self._drained or asyncio.create_task(self._drain())
        await asyncio.shield(self._drained)

    async def _drain(self) -> None:
        self._dispatcher.stop_taking_work()
        await asyncio.gather(self._executor.drain(), self.direct.drain())
        self._feeds.close()

    async def _change(
        self, user_id: str, run_id: str, change: Callable[[Transaction, RunRow], None]
    ) -> Run:
        def transact(tx: Transaction) -> Run:
            change(tx, lifecycle.lock_own(tx, user_id, run_id))
            return _get(tx, user_id, run_id)

        self._check_ids(user_id, run_id)
        return await self._store.write(transact)

    async def _start_after(
        self, user_id: str, run_id: str, derive: Callable[[Transaction, RunRow], NewRun]
    ) -> Run:
        self._check_ids(user_id, run_id)
        self.refuse_while_draining()
        return await self._store.write(
            lambda tx: self.intake.accept(tx, derive(tx, lifecycle.lock_own(tx, user_id, run_id)))
        )

    async def _vet(self, request: RunRequest) -> None:
        limits.check_request(self._settings, request)
        if self._validate:
            self._validate(request)
        if request.webhook:
            await self.webhooks.check_address(request.webhook)
        self.refuse_while_draining()

    def _check_ids(self, user_id: str, run_id: str = "") -> None:
        limits.check_id(self._settings, "user_id", user_id)
        if not is_storable(run_id):
            raise lifecycle.no_such_run()

    def refuse_while_draining(self) -> None:
        if self._drained:
            raise shutting_down()


def _get(tx: Transaction, user_id: str, run_id: str) -> Run:
    if run := runs.get(tx, user_id, run_id):
        return run
    raise lifecycle.no_such_run()


def kept_trace(trace: Trace | None) -> dict[str, str] | None:
    return (
        {name: one_line(storable(value), 512) for name, value in trace.items()} if trace else None
    )


def _no_such_thread() -> NewsAgentError:
    return NewsAgentError(ErrorCode.NOT_FOUND, "There is no such thread.")
