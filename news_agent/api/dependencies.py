"""What a route can ask for: the open service, and its request's ids."""

from typing import Annotated

from fastapi import Depends, Request

from news_agent.service import Service


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _trace(request: Request) -> dict[str, str]:
    trace: dict[str, str] = request.state.trace
    return trace


Running = Annotated[Service, Depends(_service)]
Trace = Annotated[dict[str, str], Depends(_trace)]
"""The ids that tie a run's logs to the request that started it."""
