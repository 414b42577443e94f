"""The one way in which an attempt writes: every transaction first checks that the run is its own.

Events and small writes wait for the attempt's next transaction, or for a timer. The timers are
shared, so the tokens of a hundred streaming runs cost ten transactions a second, not a thousand.
"""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from news_agent.contract.answers import Usage
from news_agent.contract.events import LoggedEvent, TokenEvent
from news_agent.models.metering import Meter
from news_agent.store import Store, StoreUnavailable, Transaction, events, runs
from news_agent.store.runs import RunRow
from news_common.text import storable

Result = TypeVar("Result")
Write = Callable[[Transaction], object]

_AT_ONCE = 0.0
_SOON = 0.01  # Long enough for the checkpoint that follows a node's result.
_NEXT_TICK = 0.1
_RETRY_SECONDS = 0.25
_TRIES_IN_AN_OUTAGE = 120


class AttemptOver(Exception):
    """This attempt may write no more. If the run is still its own, another must continue it."""


async def patiently(action: Callable[[], Awaitable[Result]], *, repeatable: bool) -> Result:
    """Ride out a short outage of the database."""
    for _ in range(_TRIES_IN_AN_OUTAGE):
        try:
            return await action()
        except StoreUnavailable as error:
            if error.maybe_committed and not repeatable:
                break
        await asyncio.sleep(_RETRY_SECONDS)
    raise AttemptOver


@dataclass
class _Batch:
    events: list[LoggedEvent] = field(default_factory=list)
    writes: dict[Hashable, Write] = field(default_factory=dict)
    usage: Usage | None = None


class Journal:
    def __init__(self, timers: "Timers", run: RunRow, last_seq: int, meter: Meter) -> None:
        self.run = run
        self.stopped: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        """Why nothing more can be written."""
        self.stored_usage = meter.usage()
        self._store = timers.store
        self._timers = timers
        self._last_seq = last_seq
        self._meter = meter
        self._stored_counts = meter.counts
        self._pending = _Batch()
        self._streaming = False
        self._turn = asyncio.Lock()
        self._writers = 0

    def emit(self, event: LoggedEvent) -> None:
        if self.stopped.done() or (event.type == "token" and not event.text):
            return
        pending = self._pending.events
        if event.type == "token" and pending and (last := pending[-1]).type == "token":
            pending[-1] = TokenEvent(text=last.text + event.text)
            return
        pending.append(event)
        if event.type == "token":
            self._timers.set(self, _NEXT_TICK if self._streaming else _AT_ONCE)
            self._streaming = True
            return
        if event.type == "reset":
            self._streaming = False
        elif event.type == "plan":
            plan = [storable(question) for question in event.questions]
            self.write_soon("plan", lambda tx: runs.save(tx, self.run.id, plan=plan))
        self._timers.set(self, _NEXT_TICK)

    def write_soon(self, name: Hashable, write: Write, *, urgent: bool = False) -> None:
        self._pending.writes[name] = write
        self._timers.set(self, _SOON if urgent else _NEXT_TICK)

    def withdraw(self, name: Hashable) -> bool:
        """Take a write back. Return False if it is too late for that."""
        return self._pending.writes.pop(name, None) is not None

    def stop(self, reason: Exception) -> None:
        if not self.stopped.done():
            self.stopped.set_result(reason)

    async def read(self, work: Callable[[Transaction], Result]) -> Result:
        """Read what has been committed. To see this attempt's own writes, use `write`."""
        try:
            return await patiently(lambda: self._store.read(work), repeatable=True)
        except AttemptOver as over:
            self.stop(over)
            raise

    async def write(self, work: Callable[[Transaction], Result], *, last: bool = False) -> Result:
        """Commit `work` together with everything that is pending."""
        # In a task of its own, so that a cancelled caller cannot leave the log half accounted for.
        self._writers += 1
        return await asyncio.shield(self._timers.spawn(self._write(work, last=last)))

    async def flush(self) -> None:
        await self.write(lambda _: None)

    async def _write(self, work: Callable[[Transaction], Result], *, last: bool) -> Result:
        def transact(tx: Transaction) -> tuple[int, Result]:
            if last:
                tx.lock_user(self.run.user_id)
            steered_seq = runs.hold(tx, self.run.id, self.run.attempt)
            if steered_seq is None:
                raise AttemptOver
            return _store_batches(tx, [(self, batch, steered_seq)])[self], work(tx)

        try:
            async with self._turn:
                if self.stopped.done():
                    raise AttemptOver
                batch = self._take()
                self._last_seq, result = await patiently(
                    lambda: self._store.write(transact), repeatable=False
                )
                self.stored_usage = batch.usage or self.stored_usage
                if last:
                    self.stop(AttemptOver())
                return result
        except Exception as error:
            self.stop(error)
            raise
        finally:
            self._writers -= 1

    def _take(self) -> _Batch:
        batch, self._pending = self._pending, _Batch()
        if (counts := self._meter.counts) != self._stored_counts:
            self._stored_counts = counts
            batch.usage = self._meter.usage()
            usage = batch.usage.model_dump()
            batch.writes["usage"] = lambda tx: runs.save(tx, self.run.id, usage=usage)
        return batch

    def _put_back(self, batch: _Batch) -> None:
        self._pending = _Batch(
            batch.events + self._pending.events, batch.writes | self._pending.writes, batch.usage
        )

    def _is_due(self) -> bool:
        return bool(self._pending.events or self._pending.writes) and not self.stopped.done()


def _store_batches(
    tx: Transaction, held: Sequence[tuple[Journal, _Batch, int]]
) -> dict[Journal, int]:
    """Store each journal's batch, and return each journal's new last `seq`."""
    after = {journal: max(journal._last_seq, steered_seq) for journal, _, steered_seq in held}
    events.append_after(tx, [(j.run.id, after[j], batch.events) for j, batch, _ in held])
    for _, batch, _ in held:
        for write in batch.writes.values():
            write(tx)
    return {journal: after[journal] + len(batch.events) for journal, batch, _ in held}


class Timers:
    """Flushes the journals of one process, together where it can."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._due: dict[float, set[Journal]] = {}
        self._tasks: set[asyncio.Task[object]] = set()

    def set(self, journal: Journal, delay: float) -> None:
        if delay not in self._due:
            self._due[delay] = set()
            loop = asyncio.get_running_loop()
            loop.call_later(delay, self._fire, delay, context=contextvars.Context())
        self._due[delay].add(journal)

    def spawn(self, write: Awaitable[Result]) -> asyncio.Task[Result]:
        task = asyncio.ensure_future(write)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _reap(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # The journal has passed it to the executor.

    def _fire(self, delay: float) -> None:
        free = []
        for journal in filter(Journal._is_due, self._due.pop(delay)):
            if journal._writers:
                self.set(journal, max(delay, _SOON))
            else:
                free.append(journal)
        if len(free) > 1:
            self.spawn(self._flush_together(free))
        elif free:
            self._flush_alone(free[0])

    def _flush_alone(self, journal: Journal) -> None:
        self.spawn(journal.flush())

    async def _flush_together(self, journals: list[Journal]) -> None:
        batches = {}
        for journal in journals:
            if journal._writers:
                self.set(journal, _SOON)
            elif journal._is_due():
                journal._writers += 1
                await journal._turn.acquire()  # Free, as it has no other writer.
                batches[journal] = journal._take()

        def transact(tx: Transaction) -> dict[Journal, int]:
            live = runs.hold_free(tx, [journal.run.id for journal in batches])
            held = [
                (journal, batch, steered_seq)
                for journal, batch in batches.items()
                if (steered_seq := live.get((journal.run.id, journal.run.attempt))) is not None
            ]
            return _store_batches(tx, held)

        try:
            stored = await self.store.write(transact)
        except Exception as error:
            stored = {}
            if isinstance(error, StoreUnavailable) and error.maybe_committed:
                for journal in batches:
                    journal.stop(AttemptOver())
        for journal, batch in batches.items():
            if journal in stored:
                journal._last_seq = stored[journal]
                journal.stored_usage = batch.usage or journal.stored_usage
            else:
                # Alone, it waits for its lock or for the database, or learns why it cannot write.
                journal._put_back(batch)
                self._flush_alone(journal)
            journal._writers -= 1
            journal._turn.release()
