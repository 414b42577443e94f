"""A researched brief from one function call, with no server."""

from typing import Any, Literal, overload

import anyio
from anyio.from_thread import start_blocking_portal

from news_agent.api.server import private_server
from news_agent.client import AsyncClient
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.contract.requests import Depth
from news_agent.settings import Settings


@overload
def run_research(
    query: str,
    conversation_context: str = ...,
    search_depth: Depth = ...,
    return_full_state: Literal[False] = ...,
    **options: Any,
) -> str: ...
@overload
def run_research(
    query: str,
    conversation_context: str = ...,
    search_depth: Depth = ...,
    return_full_state: bool = ...,
    **options: Any,
) -> Any: ...
def run_research(
    query: str,
    conversation_context: str = "",
    search_depth: Depth = "advanced",
    return_full_state: bool = False,
    **options: Any,
) -> Any:
    """Research `query` and return the report in Markdown, or raise `NewsAgentError`.

    With `return_full_state`, return a dict of `report`, `query`, `research_questions`, `run_id`,
    `thread_id` and the fields of the answer. `options` are those of a run, such as `days`.
    Settings come from the environment and `.env`.
    """
    # A loop in another thread, because this one may have a notebook's loop running.
    with start_blocking_portal() as portal:
        return portal.call(
            lambda: arun_research(
                query, conversation_context, search_depth, return_full_state, **options
            )
        )


async def arun_research(
    query: str,
    conversation_context: str = "",
    search_depth: Depth = "advanced",
    return_full_state: bool = False,
    **options: Any,
) -> Any:
    """`run_research`, for `await`."""
    request = {"kind": "brief", "depth": search_depth, "approve_plan": False, **options}
    if conversation_context.strip():
        request["history"] = [{"role": "user", "content": conversation_context}]
    async with (
        private_server(Settings.load()) as server,
        AsyncClient(server.url, gateway_secret=server.secret) as client,
    ):
        started = await client.start(query, **request)
        try:
            run = await client.wait(started.id)
        finally:
            # An interrupted caller leaves no run behind to spend tokens. An ended run is unharmed.
            with anyio.move_on_after(5, shield=True):
                await client.cancel(started.id)
    state = _state(run)
    return state if return_full_state else state["report"]


def _state(run: Run) -> dict[str, Any]:
    if run.answer is None:
        raise NewsAgentError(ErrorCode.WRONG_STATE, f"The brief is {run.status}.")
    return {
        "report": run.answer.text,
        "query": run.query,
        "research_questions": run.plan or [],
        "run_id": run.id,
        "thread_id": run.thread_id,
        **run.answer.model_dump(mode="json", exclude={"text"}),
    }
