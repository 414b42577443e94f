"""LangGraph's checkpoints, written through an attempt's journal and so behind its fence."""

import secrets
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)

from news_agent.models.metering import Meter
from news_agent.runs.journal import Journal
from news_agent.store import runs
from news_agent.store.checkpoints import Recorder


@dataclass(eq=False)
class _Step:
    """The writes of one checkpoint and of the nodes that start from it."""

    new_versions: ChannelVersions = field(default_factory=dict)
    results: list[Hashable] = field(default_factory=list)


class FencedCheckpointer(BaseCheckpointSaver[str]):
    """Holds the graph until a step that called a model or searched is stored.

    A step that cost nothing can be done again, so its checkpoint waits for the next transaction.
    """

    def __init__(self, journal: Journal, recorder: Recorder, meter: Meter) -> None:
        super().__init__(serde=recorder.serde)
        self._journal = journal
        self._recorder = recorder
        self._meter = meter
        self._counts = meter.counts
        self._steps: defaultdict[str | None, _Step] = defaultdict(_Step)
        self._has_begun_afresh = False

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        transact = self._journal.write if self._steps else self._journal.read
        return await transact(lambda tx: tx.load_checkpoint(config))

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        before = self._steps.pop(config["configurable"].get("checkpoint_id"), _Step())
        # The checkpoint holds what its step's nodes returned: no need to store that twice.
        for result in before.results:
            self._journal.withdraw(result)
        # Only the latest is ever read, so it replaces one that is not stored yet.
        if self._journal.withdraw(before):
            new_versions = before.new_versions | new_versions
        saved = self._recorder.put(config, checkpoint, metadata, new_versions)
        step = self._steps[checkpoint["id"]]
        step.new_versions = new_versions
        self._write_soon(step)
        self._has_begun_afresh |= metadata.get("source") == "input"
        forgiven = metadata.get("source") == "loop" and self._forgive_crashes()
        if forgiven or self._meter.counts != self._counts:
            self._counts = self._meter.counts
            await self._journal.flush()
        return saved

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        self._recorder.put_writes(config, writes, task_id, task_path)
        result = object()
        self._steps[config["configurable"]["checkpoint_id"]].results.append(result)
        self._write_soon(result)

    def _write_soon(self, name: Hashable) -> None:
        statements = self._recorder.take()
        is_paid = self._meter.counts != self._counts
        self._journal.write_soon(name, lambda tx: tx.write_checkpoint(statements), urgent=is_paid)

    def _forgive_crashes(self) -> bool:
        """Forgive earlier deaths of the process: the run is past the step that they struck."""
        run = self._journal.run
        if not run.crashes or self._has_begun_afresh:
            return False
        self._journal.write_soon("crashes", lambda tx: runs.save(tx, run.id, crashes=0))
        return True

    def get_next_version(self, current: str | None, channel: None) -> str:
        # A third of the usual length: a checkpoint is mostly versions.
        number = int(current.partition(".")[0]) if current else 0
        return f"{number + 1:09}.{secrets.token_hex(3)}"
