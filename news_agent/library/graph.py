"""The conversation graph, for programs that are built on LangGraph."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from pydantic import BaseModel, ValidationError, create_model

from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.requests import RunRequest
from news_agent.contract.users import LOCAL_USER
from news_agent.library.hosted import HostedTurns
from news_agent.service import open_service
from news_agent.settings import Settings
from news_agent.workflows.chat.graph import FIRST, add_steps
from news_agent.workflows.chat.state import State
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update

_BEGIN, _COMMIT = "begin_node", "commit_node"
_RECENT_CHECKPOINTS = 100
# These say how an HTTP reply is delivered, and a graph has its own ways.
_OF_HTTP = {"reply", "events"}

_FIELDS: dict[str, Any] = {
    name: (field.annotation, field)
    for name, field in RunRequest.model_fields.items()
    if name not in _OF_HTTP
}
Input = create_model("Input", **_FIELDS)


class Output(BaseModel):
    answer: Answer


@asynccontextmanager
async def open_graph(**settings: Any) -> AsyncIterator[CompiledStateGraph[Any, Any, Any, Any]]:
    """Open the service in this process, and give its conversation graph.

    The graph takes `{"query": ...}` with any other option of a run, and returns
    `{"answer": Answer}` or raises `NewsAgentError`. `user_id` and `thread_id` come from the
    config's `configurable`. `settings` override those of the environment and `.env`.
    """
    turns = HostedTurns()
    loaded = await asyncio.to_thread(partial(Settings.load, **settings))
    async with open_service(loaded, own_runs_only=True, around=turns.around) as service:
        turns.runs = service.runs
        yield _compile(turns)


@asynccontextmanager
async def for_langgraph_dev(
    config: RunnableConfig,
) -> AsyncIterator[CompiledStateGraph[Any, Any, Any, Any]]:
    """Open the graph with the signature that `langgraph.json` expects of a factory."""
    async with open_graph() as graph:
        yield graph


def _compile(turns: HostedTurns) -> CompiledStateGraph[Any, Any, Any, Any]:
    async def begin(state: Any, runtime: Runtime[Deps]) -> Update:
        return await turns.of(runtime.context).begin(runtime.stream_writer)

    async def commit(state: State, runtime: Runtime[Deps]) -> Update:
        return {"answer": await turns.of(runtime.context).commit(state)}

    builder: StateGraph[State, Any, Any, Any] = StateGraph(
        State, input_schema=Input, output_schema=Output
    )
    builder.add_node(_BEGIN, begin)
    builder.add_node(_COMMIT, commit)
    add_steps(builder, then=_COMMIT)
    builder.add_edge(START, _BEGIN)
    builder.add_conditional_edges(
        _BEGIN, lambda state: _COMMIT if state.handover else FIRST, [FIRST, _COMMIT]
    )
    builder.add_edge(_COMMIT, END)

    class ConversationGraph(CompiledStateGraph[Any, Any, Any, Any]):
        """Makes each invocation a stored run. `ainvoke` and `astream_events` come through here."""

        async def astream(
            self, input: Any, config: RunnableConfig | None = None, **options: Any
        ) -> AsyncIterator[Any]:
            config = ensure_config(config)
            configurable = config.get("configurable", {})
            request = _request(input, configurable)
            user_id = request.user_id or await _unnamed_user(configurable)
            stream = partial(super().astream, {"query": request.query}, config)
            chunks = turns.take(
                user_id, request, lambda deps: stream(**options | {"context": deps})
            )
            async with aclosing(chunks):
                async for chunk in chunks:
                    yield chunk

    # The service keeps the conversation, so a host's checkpointer is not needed for it.
    graph = builder.compile(checkpointer=False, name="news_agent")
    graph.__class__ = ConversationGraph
    return graph


def _request(given: object, configurable: Mapping[str, Any]) -> RunRequest:
    """Read the input, which may be the whole state of the graph that this one is a node of."""
    if not isinstance(given, Mapping | BaseModel):
        message = 'Give a mapping such as {"query": "..."}. A turn cannot be resumed.'
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, message)
    fields = {k: v for k, v in dict(given).items() if v is not None and k not in _OF_HTTP}
    fields |= {k: str(configurable[k]) for k in ("user_id", "thread_id") if configurable.get(k)}
    try:
        request = RunRequest.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        message = ": ".join([*map(str, first["loc"][:1]), first["msg"]])
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, message) from None
    if request.approve_plan:
        message = "approve_plan: the graph cannot wait for approval. Use the HTTP API for that."
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, message)
    return request


async def _unnamed_user(configurable: Mapping[str, Any]) -> str:
    """Give the local user, unless the host's thread was someone else's.

    A host that replays or resumes a thread does not restore its config. Such calls would
    otherwise put different people's questions into one conversation.
    """
    saver = configurable.get(CONFIG_KEY_CHECKPOINTER)
    if isinstance(saver, BaseCheckpointSaver) and configurable.get("thread_id"):
        thread: RunnableConfig = {"configurable": {"thread_id": configurable["thread_id"]}}
        recent = saver.alist(thread, limit=_RECENT_CHECKPOINTS)
        if {saved.metadata.get("user_id") async for saved in recent} - {None, "", LOCAL_USER}:
            message = (
                "user_id: earlier calls in this thread named a user, and this one names none. "
                "Give it in the config again, or keep it in your graph's state."
            )
            raise NewsAgentError(ErrorCode.INVALID_REQUEST, message)
    return LOCAL_USER
