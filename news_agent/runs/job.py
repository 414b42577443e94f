"""Assemble what a workflow is handed."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from news_agent.contract.records import Run, Turn
from news_agent.contract.requests import RunRequest
from news_agent.contract.review import Edit
from news_agent.contract.watches import WATCH_PREFIX
from news_agent.models.metering import Meter
from news_agent.retrieval.documents import Document
from news_agent.runs.checkpointer import FencedCheckpointer
from news_agent.runs.journal import Journal
from news_agent.store import Store, Transaction, cache, runs, threads, uploads, watches
from news_agent.store.runs import RunRow
from news_agent.workflows.job import Job


def make_job(store: Store, journal: Journal, meter: Meter) -> Job:
    run = journal.run
    return Job(
        run=run.public(),
        user_id=run.user_id,
        request=run.asked(),
        attempt=run.attempt,
        approved_plan=run.plan if run.approved else None,
        edits=None if run.edits is None else [Edit(**edit) for edit in run.edits],
        emit=journal.emit,
        meter=meter,
        checkpointer=FencedCheckpointer(journal, store.recorder, meter),
        checkpoint_key=run.checkpoint_key,
        thread=_Thread(journal, run),
        cache=_Cache(journal, run),
        steering=_Steering(journal, run),
    )


@dataclass(frozen=True)
class _View:
    _journal: Journal
    _run: RunRow


class _Thread:
    """A run's view of its thread. It reads once, since no other run of it can end meanwhile."""

    def __init__(self, journal: Journal, run: RunRow) -> None:
        self._journal = journal
        self._run = run
        self._turns: dict[int, list[Turn]] = {}
        self._briefs: list[Run | None] = []
        self._uploads: dict[int, list[Document]] = {}

    async def turns(self, *, after: int, limit: int) -> list[Turn]:
        if limit not in self._turns:
            key = self._run.thread_key
            self._turns[limit] = await self._journal.read(
                lambda tx: threads.turns(tx, key, after=0, limit=limit)
            )
        return [turn for turn in self._turns[limit] if turn.number > after]

    async def documents(self, source_ids: Sequence[int]) -> list[Document]:
        if not source_ids:
            return []
        key = self._run.thread_key
        return await self._journal.read(lambda tx: threads.documents(tx, key, source_ids))

    async def uploads(self, limit: int) -> list[Document]:
        run = self._run

        def read(tx: Transaction) -> list[Document]:
            # A watch's documents are those that it names now.
            earlier = [] if run.kind == "watch" else uploads.in_thread(tx, run.thread_key)
            ids = list(dict.fromkeys([*run.asked().documents, *earlier]))[:limit]
            return uploads.sources(tx, run.user_id, ids) if ids else []

        if limit not in self._uploads:
            self._uploads[limit] = await self._journal.read(read)
        return self._uploads[limit]

    async def is_private(self, run_id: str) -> bool:
        return await self._journal.read(lambda tx: threads.is_private(tx, run_id))

    async def run(self, run_id: str) -> Run | None:
        found = await self._journal.read(lambda tx: runs.get(tx, self._run.user_id, run_id))
        return found if found and found.thread_id == self._run.thread_id else None

    async def request(self, run_id: str) -> RunRequest | None:
        return await self._journal.read(lambda tx: runs.request(tx, self._run.thread_key, run_id))

    async def steering(self, run_id: str) -> list[str]:
        return await self._journal.read(lambda tx: runs.steering(tx, run_id))

    async def latest_brief(self) -> Run | None:
        if not self._briefs:
            key = self._run.thread_key
            self._briefs.append(await self._journal.read(lambda tx: threads.latest_brief(tx, key)))
        return self._briefs[0]

    async def watch_memory(self) -> str | None:
        if not self._run.thread_id.startswith(WATCH_PREFIX):
            return None
        return await self._journal.read(lambda tx: watches.memory(tx, self._run.thread_key))

    async def reserve_source_ids(self, count: int) -> int:
        key = self._run.thread_key
        return await self._journal.write(lambda tx: threads.reserve_source_ids(tx, key, count))


class _Cache(_View):
    async def get(self, key: str) -> JsonValue | None:
        return await self._journal.read(lambda tx: cache.get(tx, self._run.user_id, key))

    async def put(self, key: str, value: JsonValue, *, seconds: float) -> None:
        self._journal.write_soon(
            ("cache", key), lambda tx: cache.put(tx, self._run, key, value, seconds)
        )


class _Steering(_View):
    async def messages(self) -> list[str]:
        return await self._journal.read(lambda tx: runs.steering(tx, self._run.id))

    async def close(self) -> list[str]:
        def close(tx: Transaction) -> list[str]:
            runs.save(tx, self._run.id, steering_closed=True)
            return runs.steering(tx, self._run.id)

        return await self._journal.write(close)
