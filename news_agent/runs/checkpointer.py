"""LangGraph's checkpoints, written through an attempt's journal and so behind its fence."""

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)

from news_agent.runs.journal import Journal
from news_agent.store import runs
from news_agent.store.checkpoints import Recorder


class _StepResult(NamedTuple):
    step: tuple[str, str | None]
    number: int


def _step(config: RunnableConfig) -> tuple[str, str | None]:
    configurable = config["configurable"]
    return configurable.get("checkpoint_ns", ""), configurable.get("checkpoint_id")


class FencedCheckpointer(BaseCheckpointSaver[str]):
    def __init__(self, journal: Journal, recorder: Recorder) -> None:
        super().__init__(serde=recorder.serde)
        self._journal = journal
        self._recorder = recorder
        self._results = 0
        self._has_begun_afresh = False

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._journal.read(lambda tx: tx.load_checkpoint(config))

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        saved = self._recorder.put(config, checkpoint, metadata, new_versions)
        statements = self._recorder.take()
        # The checkpoint holds what its step's nodes returned: no need to store that twice.
        step = _step(config)
        self._journal.forget(lambda name: isinstance(name, _StepResult) and name.step == step)
        if metadata.get("source") == "input":
            self._has_begun_afresh = True
            # The run holds its input already, so this can wait for the checkpoint that follows.
            self._journal.write_soon(checkpoint["id"], lambda tx: tx.write_checkpoint(statements))
            return saved
        if metadata.get("source") == "loop":
            self._note_progress()
        await self._journal.write(lambda tx: tx.write_checkpoint(statements))
        return saved

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        self._recorder.put_writes(config, writes, task_id, task_path)
        statements = self._recorder.take()
        self._results += 1
        name = _StepResult(_step(config), self._results)
        self._journal.write_soon(name, lambda tx: tx.write_checkpoint(statements))

    def _note_progress(self) -> None:
        """Forgive earlier deaths of the process: the run is past the step that they struck."""
        run = self._journal.run
        if run.crashes and not self._has_begun_afresh:
            self._journal.write_soon("crashes", lambda tx: runs.save(tx, run.id, crashes=0))

    def get_next_version(self, current: str | None, channel: None) -> str:
        # A third of the usual length: a checkpoint is mostly versions.
        number = int(current.partition(".")[0]) if current else 0
        return f"{number + 1:09}.{secrets.token_hex(3)}"
