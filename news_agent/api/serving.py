"""What the doors share while the service is open."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from news_agent.answers import ExportFormat
from news_agent.exports import Exporter, ExportOptions, Rendered
from news_agent.records import Run
from news_agent.runs import Runs
from news_agent.service import Service, open_service
from news_agent.settings import Settings


@dataclass(frozen=True)
class Serving:
    settings: Settings
    service: Service
    runs: Runs
    exporter: Exporter

    async def approve(self, user: str, run_id: str, questions: list[str] | None) -> Run:
        run = await self.runs.approve(user, run_id, questions)
        await self.service.audit("run.approve", user, run_id)
        return run

    async def export_run(
        self, user: str, run_id: str, format: ExportFormat, options: ExportOptions
    ) -> Rendered:
        rendered = await self.exporter.render([await self.runs.get(user, run_id)], format, options)
        await self.service.audit("run.export", user, run_id)
        return rendered


@asynccontextmanager
async def open_serving(settings: Settings, *, own_runs_only: bool) -> AsyncIterator[Serving]:
    async with (
        open_service(settings, own_runs_only=own_runs_only) as service,
        Exporter() as exporter,
    ):
        yield Serving(settings, service, service.runs, exporter)


async def _serving(request: Request) -> Serving:
    serving: Serving = request.app.state.serving
    return serving


async def _trace(request: Request) -> dict[str, str]:
    trace: dict[str, str] = request.state.trace
    return trace


Running = Annotated[Serving, Depends(_serving)]
Trace = Annotated[dict[str, str], Depends(_trace)]
"""The ids that tie a run's logs to the request that started it."""
