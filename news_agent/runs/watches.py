"""Keep a user's watches, and start their checks. Another user's watch does not exist."""

import builtins
import json
import secrets
import time
from collections.abc import Awaitable, Callable
from datetime import date, datetime, timedelta
from functools import cache, partial
from typing import TypeVar

import structlog

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Page, Run
from news_agent.contract.requests import RunRequest
from news_agent.contract.schedules import check_schedule, next_check
from news_agent.contract.watches import FEEDS_PATH, WATCH_PREFIX, Watch, WatchChange, WatchSpec
from news_agent.runs import lifecycle, limits
from news_agent.runs.channels import Channels
from news_agent.runs.intake import Intake, NewRun, new_id, require_documents
from news_agent.runs.webhooks import Webhooks
from news_agent.settings import Settings
from news_agent.store import Store, StoreUnavailable, Transaction, deliveries, runs, threads
from news_agent.store import watches as stored
from news_agent.store.tables import now
from news_agent.store.watches import WatchRow
from news_agent.text.language import answer_language
from news_agent.workflows.steps.story import Story
from news_agent.workflows.watch.story_answer import story_answer
from news_common.text import is_storable
from news_common.threads import in_thread

log = structlog.get_logger()

Result = TypeVar("Result")

SCHEDULE_SECONDS = 0.5
_STARTS_AT_A_TIME = 50
_PAUSE_AFTER_REFUSAL = timedelta(seconds=30)
_CORRECT_EVERY_SECONDS = 15
_CLOCK_TOLERANCE = timedelta(minutes=1)


class Watches:
    """Users' watches. A `feed_url` is only a path here, and a door completes it."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        intake: Callable[[], Intake],
        webhooks: Webhooks,
        channels: Channels,
        vet: Callable[[RunRequest], Awaitable[None]],
    ) -> None:
        self._settings = settings
        self._store = store
        self._intake = intake
        self._webhooks = webhooks
        self._channels = channels
        self._vet = vet
        self._next_correction = 0.0

    async def create(self, user_id: str, spec: WatchSpec) -> Watch:
        self._check_ids(user_id)
        check_schedule(spec.every, self._settings.min_watch_seconds, now())
        await self._vet(spec.check())
        self._channels.check_names(spec.channels)
        watch_id = new_id(WATCH_PREFIX)
        row = WatchRow(
            id=watch_id,
            user_id=user_id,
            thread_key=threads.key_of(user_id, watch_id),
            spec=spec.model_dump_json(include=set(WatchSpec.model_fields)),
            feed_token=_new_token(),
            created_at=now(),
            next_check_at=_next_check(spec),
        )

        def add(tx: Transaction) -> Watch:
            tx.lock_user(user_id)
            if stored.count(tx, user_id) >= (most := self._settings.max_watches):
                raise NewsAgentError(
                    ErrorCode.LIMIT_EXCEEDED,
                    f"You have reached the limit of {most} watches (NEWS_AGENT_MAX_WATCHES). "
                    "Delete one first.",
                )
            require_documents(tx, user_id, spec.documents)
            threads.next_position(tx, user_id, watch_id, spec.query)
            stored.add(tx, row)
            deliveries.ensure_secret(tx, user_id)
            return self._public(tx, row)

        return await self._store.write(add)

    async def get(self, user_id: str, watch_id: str) -> Watch:
        self._check_ids(user_id, watch_id)
        return await self._store.read(lambda tx: self._public(tx, _own(tx, user_id, watch_id)))

    async def list(self, user_id: str, *, cursor: str | None, limit: int) -> Page[Watch]:
        def read(tx: Transaction) -> Page[Watch]:
            rows, more = stored.page(tx, user_id, cursor=cursor, limit=limit)
            return Page(items=[self._public(tx, row) for row in rows], next=more)

        self._check_ids(user_id)
        return await self._store.read(read)

    async def change(self, user_id: str, watch_id: str, change: WatchChange) -> Watch:
        wanted = change.applied_to(await self.get(user_id, watch_id))
        if change.every:
            check_schedule(change.every, self._settings.min_watch_seconds, now())
        self._channels.check_names(change.channels or [])
        # A watch that today's settings would refuse can still be paused.
        if change.model_fields_set - {"user_id", "paused"}:
            await self._vet(wanted.check())

        def apply(tx: Transaction, row: WatchRow) -> Watch:
            require_documents(tx, user_id, change.documents)
            old = _spec(row)
            new = change.applied_to(old)
            stored.change(tx, row, spec=new.model_dump_json())
            if (new.every, new.timezone, new.paused) != (old.every, old.timezone, old.paused):
                stored.change(tx, row, next_check_at=_next_check(new))
            return self._public(tx, row)

        return await self._locked(user_id, watch_id, apply)

    async def revoke_feed(self, user_id: str, watch_id: str) -> Watch:
        def revoke(tx: Transaction, row: WatchRow) -> Watch:
            stored.change(tx, row, feed_token=_new_token())
            return self._public(tx, row)

        return await self._locked(user_id, watch_id, revoke)

    async def delete(self, user_id: str, watch_id: str) -> None:
        """Delete a watch and cancel its checks. Past reports stay in its thread."""

        def remove(tx: Transaction, row: WatchRow) -> None:
            for run_id in _live_checks(tx, row):
                lifecycle.cancel(tx, lifecycle.lock_own(tx, user_id, run_id))
            deliveries.remove_for_checks(tx, row.thread_key)
            stored.remove(tx, row)
            lifecycle.admit(tx, self._settings, user_id)

        await self._locked(user_id, watch_id, remove)
        await self._store.scrub()

    async def check_now(
        self, user_id: str, watch_id: str, as_of: date | None, trace: dict[str, str] | None = None
    ) -> Run:
        """Start a check, behind any that is under way, without changing the schedule."""
        await self._vet((await self.get(user_id, watch_id)).check())
        return await self._locked(user_id, watch_id, partial(self._start, as_of=as_of, trace=trace))

    async def story(self, user_id: str, watch_id: str) -> Run:
        """Give the story so far as the answer of a run that is not stored, as exports take it."""

        def read(tx: Transaction) -> tuple[WatchRow, str | None]:
            row = _own(tx, user_id, watch_id)
            return row, stored.memory(tx, row.thread_key)

        self._check_ids(user_id, watch_id)
        row, memory = await self._store.read(read)
        spec, moment = _spec(row), now()
        language = answer_language(spec.query, requested=spec.language)
        return Run(
            id=row.id,
            thread_id=row.id,
            kind="watch",
            query=spec.query,
            status="succeeded",
            answer=await in_thread(lambda: story_answer(Story.of(memory), spec.query, language)),
            created_at=moment,
            finished_at=moment,
        )

    async def feed(self, token: str) -> tuple[Watch, builtins.list[Run]]:
        """Find the watch that has this token, and its latest reports."""

        def read(tx: Transaction) -> tuple[Watch, builtins.list[Run]]:
            row = stored.with_token(tx, token) if is_storable(token) else None
            if row is None:
                raise NewsAgentError(ErrorCode.NOT_FOUND, "There is no such feed.")
            return self._public(tx, row), stored.reports(tx, row)

        return await self._store.read(read)

    async def start_due(self) -> None:
        """Start each due check, in the transaction that moves its watch on, and so once."""
        if time.monotonic() >= self._next_correction:
            self._next_correction = time.monotonic() + _CORRECT_EVERY_SECONDS
            await self.correct_schedules()
        due = await self._store.read(lambda tx: stored.due(tx, now(), _STARTS_AT_A_TIME))
        for user_id, watch_id in due:
            try:
                await self._store.write(partial(self._take_slot, user_id, watch_id))
            except StoreUnavailable:
                raise
            except NewsAgentError as error:
                log.warning("watch_postponed", watch_id=watch_id, cause=error.code)
                await self._store.write(partial(_postpone, user_id, watch_id))

    async def correct_schedules(self) -> None:
        """Bring back the checks that lie beyond their watch's next slot, as after a clock jump."""
        for row in await self._store.read(_scheduled_too_late):
            log.warning("watch_rescheduled", watch_id=row.id)
            await self._store.write(partial(_reschedule, row))

    def _take_slot(self, user_id: str, watch_id: str, tx: Transaction) -> None:
        if row := _still_due(tx, user_id, watch_id):
            stored.change(tx, row, next_check_at=_next_check(_spec(row)))
            if not _live_checks(tx, row):
                self._start(tx, row, as_of=None, trace=None)

    def _start(
        self, tx: Transaction, row: WatchRow, *, as_of: date | None, trace: dict[str, str] | None
    ) -> Run:
        request = _spec(row).check(row.id, as_of)
        new = NewRun(user_id=row.user_id, request=request, kind="watch", trace=trace)
        run = self._intake().accept(tx, new)
        stored.change(tx, row, last_check_at=run.created_at, last_run_id=run.id)
        return run

    async def _locked(
        self, user_id: str, watch_id: str, work: Callable[[Transaction, WatchRow], Result]
    ) -> Result:
        def transact(tx: Transaction) -> Result:
            tx.lock_user(user_id)
            return work(tx, _own(tx, user_id, watch_id))

        self._check_ids(user_id, watch_id)
        return await self._store.write(transact)

    def _public(self, tx: Transaction, row: WatchRow) -> Watch:
        spec = _spec(row)
        return Watch(
            **spec.model_dump(),
            id=row.id,
            thread_id=row.id,
            feed_url=FEEDS_PATH + row.feed_token,
            webhook_secret=self._webhooks.shown_secret(tx, row.user_id) if spec.webhook else None,
            next_check_at=row.next_check_at,
            last_check_at=row.last_check_at,
            last_run_id=row.last_run_id,
            created_at=row.created_at,
        )

    def _check_ids(self, user_id: str, watch_id: str = "") -> None:
        limits.check_id(self._settings, "user_id", user_id)
        if not is_storable(watch_id):
            raise _no_such_watch()


def _own(tx: Transaction, user_id: str, watch_id: str) -> WatchRow:
    if row := stored.get(tx, user_id, watch_id):
        return row
    raise _no_such_watch()


def _still_due(tx: Transaction, user_id: str, watch_id: str) -> WatchRow | None:
    tx.lock_user(user_id)
    row = stored.get(tx, user_id, watch_id)
    return row if row and row.next_check_at and row.next_check_at <= now() else None


def _postpone(user_id: str, watch_id: str, tx: Transaction) -> None:
    if row := _still_due(tx, user_id, watch_id):
        stored.change(tx, row, next_check_at=now() + _PAUSE_AFTER_REFUSAL)


def _scheduled_too_late(tx: Transaction) -> list[WatchRow]:
    moment = now()
    next_slot = cache(partial(next_check, after=moment))
    late = []
    for row in stored.scheduled_after(tx, moment + _CLOCK_TOLERANCE):
        spec = json.loads(row.spec)
        latest = next_slot(spec["every"], spec["timezone"]) + _CLOCK_TOLERANCE
        if row.next_check_at and row.next_check_at > latest:
            late.append(row)
    return late


def _reschedule(seen: WatchRow, tx: Transaction) -> None:
    tx.lock_user(seen.user_id)
    row = stored.get(tx, seen.user_id, seen.id)
    if row and row.next_check_at == seen.next_check_at:
        stored.change(tx, row, next_check_at=_next_check(_spec(row)))


def _live_checks(tx: Transaction, row: WatchRow) -> list[str]:
    line = runs.line(tx, row.user_id)
    return [run.id for run in line if run.thread_key == row.thread_key and run.kind == "watch"]


def _spec(row: WatchRow) -> WatchSpec:
    return WatchSpec.model_validate_json(row.spec)


def _next_check(spec: WatchSpec) -> datetime | None:
    return None if spec.paused else next_check(spec.every, spec.timezone, now())


def _new_token() -> str:
    return secrets.token_urlsafe(24)


def _no_such_watch() -> NewsAgentError:
    return NewsAgentError(ErrorCode.NOT_FOUND, "There is no such watch.")
