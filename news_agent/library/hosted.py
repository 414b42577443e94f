"""Turns whose nodes run in a caller's graph, while the executor stores and limits their runs."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from typing import Any

import anyio
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.types import StreamWriter
from pydantic_core import to_jsonable_python

from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.contract.requests import RunRequest
from news_agent.runs import Runs
from news_agent.workflows.chat.graph import end_turn, load_memory, save_memory
from news_agent.workflows.chat.state import NEW_TURN, State
from news_agent.workflows.job import Finished, Handover, Job, Waiting, Workflow
from news_agent.workflows.runner import Workflows
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update

StreamGraph = Callable[[Deps], AsyncIterator[Any]]

_CANCEL_SECONDS = 5
_END = object()


class HostedTurn:
    """One invocation of the graph."""

    def __init__(
        self, runs: Runs, user_id: str, run: Run, request: RunRequest, stream: StreamGraph
    ) -> None:
        self._runs = runs
        self._user_id = user_id
        self._run = run
        self._request = request
        self._stream = stream
        self._chunks: asyncio.Queue[Any] = asyncio.Queue()
        self._last_state: asyncio.Future[State] = asyncio.get_running_loop().create_future()
        self._deps: Deps | None = None
        self._graph: asyncio.Task[None] | None = None
        self._events: asyncio.Task[None] | None = None

    async def execute(self, deps: Deps) -> Finished | Handover:
        """Run the graph up to its last node, which waits for what this returns to be stored."""
        self._deps = deps
        self._graph = asyncio.create_task(self._forward_chunks(deps))
        self._graph.add_done_callback(lambda _: self._chunks.put_nowait(_END))
        try:
            ends: list[asyncio.Future[Any]] = [self._graph, self._last_state]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self._graph.cancel()
            raise
        if self._graph.cancelled():
            raise NewsAgentError(ErrorCode.WRONG_STATE, "The graph's caller left.")
        if not self._last_state.done():
            self._graph.result()
            raise NewsAgentError(ErrorCode.WRONG_STATE, "The graph was interrupted in mid-turn.")
        state = self._last_state.result()
        await save_memory(deps, state.memory)
        return end_turn(deps, state)

    async def begin(self, write: StreamWriter) -> Update:
        assert self._deps is not None
        self._events = asyncio.create_task(self._forward_events(write))
        kind = self._request.kind
        handover = None if kind == "chat" else Handover(kind, self._request)
        memory = await load_memory(self._deps)
        start: Update = to_jsonable_python({"memory": memory, "handover": handover})
        return NEW_TURN | start

    async def commit(self, state: State) -> Answer:
        assert self._events is not None
        self._last_state.set_result(state)
        await self._events
        return await self._answer()

    async def chunks(self) -> AsyncGenerator[Any, None]:
        """Give what the graph streams. A caller that leaves early cancels the run."""
        ended = asyncio.create_task(self._runs.wait(self._user_id, self._run.id))
        ended.add_done_callback(self._end_if_never_begun)
        try:
            while (chunk := await self._chunks.get()) is not _END:
                yield chunk
            if self._graph is None or self._graph.cancelled() or self._graph.exception():
                await self._answer()
                message = f"The graph was cut off. The answer is stored with run {self._run.id}."
                raise NewsAgentError(ErrorCode.WRONG_STATE, message)
        finally:
            has_ended = ended.done() or (self._graph is not None and self._graph.done())
            try:
                # The run first, so that it ends as cancelled and not as failed.
                if not has_ended:
                    with anyio.move_on_after(_CANCEL_SECONDS, shield=True):
                        await self._runs.cancel(self._user_id, self._run.id)
            finally:
                for task in filter(None, (ended, self._graph, self._events)):
                    task.cancel()

    def _end_if_never_begun(self, _: object) -> None:
        """End the chunks of a run that has no graph, such as one cancelled in the queue."""
        if self._graph is None:
            self._chunks.put_nowait(_END)

    async def _answer(self) -> Answer:
        run = await self._runs.wait(self._user_id, self._run.id)
        if run.error:
            raise NewsAgentError(run.error.code, run.error.message, node_name=run.error.node_name)
        if run.answer is None:
            raise NewsAgentError(ErrorCode.WRONG_STATE, f"The run is {run.status}.")
        return run.answer

    async def _forward_chunks(self, deps: Deps) -> None:
        async for chunk in self._stream(deps):
            self._chunks.put_nowait(chunk)

    async def _forward_events(self, write: StreamWriter) -> None:
        async with aclosing(self._runs.follow(self._user_id, self._run.id)) as events:
            async for event in events:
                write(event)


class HostedTurns:
    """The turns under way in one open graph."""

    runs: Runs

    def __init__(self) -> None:
        self._turns: dict[str, HostedTurn] = {}
        self._starting = asyncio.Lock()

    def around(self, workflows: Workflows) -> Workflow:
        """Make the workflow that gives a hosted turn its run's first attempt."""

        async def run(job: Job) -> Finished | Waiting | Handover:
            # Our own graphs must not take themselves for children of whichever node woke us.
            var_child_runnable_config.set(None)
            async with self._starting:
                turn = self._turns.get(job.run.id) if job.attempt == 1 else None
            if turn is None:
                return await workflows.run(job)
            async with workflows.open_deps(job) as deps:
                return await turn.execute(deps)

        return run

    def of(self, deps: Deps) -> HostedTurn:
        return self._turns[deps.job.run.id]

    async def take(
        self, user_id: str, request: RunRequest, stream: StreamGraph
    ) -> AsyncGenerator[Any, None]:
        """Start a run, and give the chunks of `stream`, which is called when the run begins."""
        # A brief too begins as a turn, which hands over at once, and no message steers one.
        stored = request.model_copy(
            update={"kind": "chat", "if_busy": request.if_busy or "enqueue"}
        )
        async with self._starting:
            run = await self.runs.start(user_id, stored)
            turn = self._turns[run.id] = HostedTurn(self.runs, user_id, run, request, stream)
        try:
            async with aclosing(turn.chunks()) as chunks:
                async for chunk in chunks:
                    yield chunk
        finally:
            del self._turns[run.id]
