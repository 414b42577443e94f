"""Drop the pages that a failed or cancelled run keeps in its checkpoint for a retry."""

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple, empty_checkpoint

from news_agent.store import Store, Transaction, runs
from news_agent.store.checkpoints import Recorder, Statement
from news_agent.workflows.job import MEMORY_CHANNEL


async def drop(store: Store, user_id: str, run_id: str, checkpoint_key: str) -> None:
    """Drop a stopped run's checkpoint, but keep its thread's running summary."""
    config: RunnableConfig = {"configurable": {"thread_id": checkpoint_key, "checkpoint_ns": ""}}
    saved = await store.read(lambda tx: tx.load_checkpoint(config))
    memory = _memory_alone(store.recorder, config, saved)

    def replace(tx: Transaction) -> None:
        tx.lock_user(user_id)
        run = runs.lock(tx, run_id)
        if run is None or run.resumable_since is None:
            return
        heirs = runs.heirs_of_checkpoint(tx, run)
        if any(heir.finished_at is None for heir in heirs):
            return  # It may need the checkpoint, or be cancelled before it replaces it.
        if not any(heir.begun_attempt for heir in heirs):
            tx.delete_checkpoints([checkpoint_key])
            tx.write_checkpoint(memory)
        runs.change(tx, run, resumable_since=None)

    await store.write(replace)


def _memory_alone(
    recorder: Recorder, config: RunnableConfig, saved: CheckpointTuple | None
) -> list[Statement]:
    if saved is None or MEMORY_CHANNEL not in saved.checkpoint["channel_values"]:
        return []
    versions = {MEMORY_CHANNEL: saved.checkpoint["channel_versions"][MEMORY_CHANNEL]}
    checkpoint = empty_checkpoint()
    checkpoint["v"] = saved.checkpoint["v"]
    checkpoint["channel_versions"] = versions
    checkpoint["channel_values"] = {
        MEMORY_CHANNEL: saved.checkpoint["channel_values"][MEMORY_CHANNEL]
    }
    recorder.put(config, checkpoint, saved.metadata, versions)
    return recorder.take()
