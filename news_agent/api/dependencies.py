"""What a route can ask for: the open service, and its request's ids."""

from typing import Annotated

from fastapi import Depends, Request

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.service import Service

_NOT_STARTED = (
    "News Agent is not running, because its app's lifespan has not been entered. A mounted app's "
    "lifespan is not run for it: in your own, use `async with app.router.lifespan_context(app)`, "
    "where `app` came from create_app()."
)


async def _service(request: Request) -> Service:
    service: Service | None = request.app.state.service
    if service is None:
        raise NewsAgentError(ErrorCode.SERVICE_UNAVAILABLE, _NOT_STARTED)
    return service


async def _trace(request: Request) -> dict[str, str]:
    trace: dict[str, str] = request.state.trace
    return trace


Running = Annotated[Service, Depends(_service)]
"""The open service."""
Trace = Annotated[dict[str, str], Depends(_trace)]
"""The ids that tie a run's logs to the request that started it."""
