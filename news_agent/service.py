"""Open every part once, from the settings, and hand each what it needs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass

import structlog

from news_agent.checking import Checker
from news_agent.contract.answers import Claim, ExportFormat
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.contract.requests import CheckRequest, CheckSource
from news_agent.exports import Exporter, ExportOptions, Rendered
from news_agent.models import Models
from news_agent.models.metering import Meter
from news_agent.plugins import Plugins
from news_agent.retrieval.copies import assign_stories
from news_agent.retrieval.documents import Document
from news_agent.review import Reading, Reviewing, Sharing, Viewer
from news_agent.runs import Runs
from news_agent.runs.uploads import Uploads
from news_agent.settings import Settings
from news_agent.store import Store, StoreUnavailable, audit, open_store, trials
from news_agent.tools import Toolbox
from news_agent.workflows.bandit import Bandit
from news_agent.workflows.job import Workflow
from news_agent.workflows.runner import Workflows
from news_common.logs import defer_to_host_logging
from news_common.settings import environment
from news_common.tracing import start_tracing

log = structlog.get_logger()

_CHECKED_PAGE_CHARS = 100_000


@dataclass(frozen=True, kw_only=True)
class Service:
    settings: Settings
    store: Store
    runs: Runs
    uploads: Uploads
    reading: Reading
    reviewing: Reviewing
    sharing: Sharing
    models: Models | None
    toolbox: Toolbox
    checker: Checker
    bandit: Bandit
    exporter: Exporter

    async def check(self, user_id: str, request: CheckRequest) -> list[Claim]:
        """Test sentences against sources that the caller brings."""
        settings = self.settings
        _at_most(len(request.sources or ()), settings.max_check_sources, "sources")
        _at_most(len(request.claims or ()), settings.max_check_claims, "claims")
        async with self.runs.direct.metered(user_id) as meter:
            return await self._check(request, meter)

    async def erase_user(self, user_id: str) -> None:
        await self.reviewing.erase_name(user_id)
        await self.runs.delete_user(user_id)
        await self.audit("user.delete", user_id, user_id)

    async def approve(self, user_id: str, run_id: str, questions: list[str] | None) -> Run:
        run = await self.runs.approve(user_id, run_id, questions)
        await self.audit("run.approve", user_id, run_id)
        return run

    async def export_run(
        self, viewer: Viewer, run_id: str, format: ExportFormat, options: ExportOptions
    ) -> Rendered:
        run = await self.reading.get(viewer, run_id)
        rendered = await self.exporter.render([run], format, options)
        await self.audit("run.export", viewer.user_id, run_id)
        return rendered

    async def audit(self, action: str, user_id: str | None, target: str) -> None:
        """Record what has been done. While the database is away, only the log has it."""
        log.info("audit", action=action, user_id=user_id, target=target)
        entry = audit.entry(action, user_id, target)
        with suppress(StoreUnavailable):
            await self.store.write(lambda tx: audit.add(tx, entry))

    async def _check(self, request: CheckRequest, meter: Meter) -> list[Claim]:
        read = await asyncio.gather(*map(self._document, request.sources or ()))
        documents = assign_stories([d.with_source(id=n) for n, d in enumerate(read, 1)])
        models = self.models.for_run(meter) if self.models else None
        # A failed checker shows in each claim's reason; there is no stream to warn.
        checker = self.checker.for_run(models, lambda code, message: None)
        if request.text is None:
            return await checker.check_claims(request.claims or (), documents, today=request.as_of)
        return await checker.check_text(
            request.text, documents, max_claims=self.settings.max_check_claims, today=request.as_of
        )

    async def _document(self, given: CheckSource) -> Document:
        if given.text is None:
            return await self.toolbox.read(given.url or "", _CHECKED_PAGE_CHARS)
        return Document.of_text(given.text, url=given.url)


@asynccontextmanager
async def open_service(
    settings: Settings,
    *,
    own_runs_only: bool = False,
    around: Callable[[Workflows], Workflow] | None = None,
) -> AsyncIterator[Service]:
    """Open the service. `around` makes the workflow that runs go through, in place of the usual."""
    defer_to_host_logging()
    start_tracing("news-agent")
    plugins = Plugins(settings)
    env = {"NEWS_TOOLS_LEARNING": str(settings.learning)} | environment()
    async with (
        Toolbox.open(settings, env) as toolbox,
        open_store(settings) as store,
        Models.open(settings) as models,
        Exporter() as exporter,
        aclosing(Uploads(settings, store)) as uploads,
    ):
        checker = await Checker.open(settings)
        if not own_runs_only:
            # Before it takes anyone's runs, only to fail them.
            await toolbox.require_own_child()
        bandit = Bandit(
            lambda limit: store.read(lambda tx: trials.newest(tx, limit)),
            lambda: store.write(trials.forget),
        )
        workflows = Workflows(settings, toolbox, models, checker, plugins, bandit)
        async with Runs.open(
            settings,
            store,
            around(workflows) if around else workflows.run,
            own_runs_only=own_runs_only,
            validate=workflows.validate,
        ) as runs:
            yield Service(
                settings=settings,
                store=store,
                runs=runs,
                uploads=uploads,
                reading=Reading(settings, store, runs),
                reviewing=Reviewing(settings, store, runs),
                sharing=Sharing(settings, store),
                models=models,
                toolbox=toolbox,
                checker=checker,
                bandit=bandit,
                exporter=exporter,
            )


def _at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise NewsAgentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"{count} {what} is over the limit of {limit} (NEWS_AGENT_MAX_CHECK_{what.upper()}).",
        )
