"""A task group. A process owns the runs that it takes, and holds a file lock while it lives."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import structlog
from filelock import FileLock, Timeout
from sqlalchemy import bindparam, select, update

from news_agent.store.base import Changes, Store, StoreUnavailable, Transaction
from news_agent.store.dispatch import Dispatcher, Execute, Stall
from news_agent.store.tables import runs
from news_agent.store.tasks import background

log = structlog.get_logger()

_IN_LINE = runs.c.place.is_not(None)
_OFFERED = (
    select(runs.c.id, runs.c.attempt, runs.c.owner)
    .where(_IN_LINE, runs.c.priority.is_not(None), runs.c.begun_attempt < runs.c.attempt)
    .order_by(runs.c.priority.desc(), runs.c.created_at)
)
_TAKE = update(runs).where(runs.c.id == bindparam("run"))


class TaskGroupDispatcher(Dispatcher):
    sweep_seconds = 0.5

    def __init__(
        self, store: Store, locks: Path, capacity: int, execute: Execute, *, own_runs_only: bool
    ) -> None:
        super().__init__(execute, own_runs_only=own_runs_only)
        self.name = secrets.token_hex(8)
        self._store = store
        self._locks = locks
        self._capacity = capacity
        self._woken = asyncio.Event()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        path = self._lock_path(self.name)
        try:
            with FileLock(path, thread_local=False), self._store.subscribed(self._notice):
                async with background(self._take_work()):
                    yield
        finally:
            path.unlink(missing_ok=True)

    async def _suspects(self) -> list[Stall]:
        self._woken.set()  # In case the store was busy when work was last asked for.
        return await self._store.read(self._find_stalls)

    def _notice(self, changes: Changes) -> None:
        if changes.new_jobs or changes.unknown:
            self._woken.set()

    async def _take_work(self) -> None:
        async with asyncio.TaskGroup() as group:
            while await self._woken.wait() and not self._stopping:
                self._woken.clear()
                try:
                    taken = await self._store.write(self._take)
                except StoreUnavailable:
                    continue
                except Exception:
                    log.exception("dispatch_failed")
                    continue
                for run_id, attempt in taken:
                    self._in_hand.add((run_id, attempt))
                    group.create_task(self._see_through(run_id, attempt))

    async def _see_through(self, run_id: str, attempt: int) -> None:
        try:
            await self._execute(run_id, attempt)
        finally:
            if len(self._in_hand) >= self._capacity:
                self._woken.set()
            self._in_hand.discard((run_id, attempt))

    def _take(self, tx: Transaction) -> list[tuple[str, int]]:
        in_hand = self._in_hand.copy()
        taken = [
            (run_id, attempt)
            for run_id, attempt, owner in tx.execute(_OFFERED)
            if owner in (self.name, self.owner) and (run_id, attempt) not in in_hand
        ][: self._capacity - len(in_hand)]
        if taken:
            tx.execute(_TAKE, [{"run": run_id, "owner": self.name} for run_id, _ in taken])
        return taken

    def _find_stalls(self, tx: Transaction) -> list[Stall]:
        begun = runs.c.begun_attempt == runs.c.attempt
        query = select(runs.c.id, runs.c.attempt, runs.c.owner, begun, self._is_in_our_way())
        rows = tx.execute(query.where(_IN_LINE)).all()
        others = {row.owner for row in rows} - {None, self.name}
        gone = {owner for owner in others if not self._is_alive(owner)}
        stalls = []
        for run_id, attempt, owner, has_begun, is_in_our_way in rows:
            if owner == self.name and has_begun:
                stalls.append(Stall(run_id, attempt, "dropped"))
            elif owner in gone:
                stalls.append(Stall(run_id, attempt, "process_gone"))
            elif is_in_our_way and self._own_runs_only:
                stalls.append(Stall(run_id, attempt, "in_our_way"))
        return stalls

    def _is_alive(self, name: str) -> bool:
        path = self._lock_path(name)
        try:
            with FileLock(path, blocking=False):
                pass
        except Timeout:
            return True
        with suppress(OSError):
            path.unlink()
        return False

    def _lock_path(self, name: str) -> Path:
        return self._locks / f"process-{name}"
