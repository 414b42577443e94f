"""Render in a child process: a renderer holds the GIL, and would stall every live stream."""

from collections.abc import Sequence
from typing import Self

import structlog

from news_agent.contract.answers import ExportFormat
from news_agent.contract.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.contract.records import Run
from news_agent.exports.downloads import file_name, turns_of
from news_agent.exports.formats import FORMATS
from news_agent.exports.jobs import ExportWarning, Job, Rendered, Report
from news_agent.exports.logos import read_logo
from news_agent.exports.options import ExportOptions
from news_common.shares import Shares, current_user
from news_common.threads import in_thread
from news_common.workers import CallFailed, WorkerDied, WorkerPool

log = structlog.get_logger()

_WORKERS = 2
_USERS_WAITING = 8


class Exporter:
    """Makes files in a pool of workers. A user's exports take turns, beside other users'."""

    def __init__(self, *, deadline_seconds: float = 60, max_waiting: int = 16) -> None:
        self._deadline_seconds = deadline_seconds
        self._places = Shares(max_waiting * _USERS_WAITING, per_user=max_waiting)
        self._pool = WorkerPool(_WORKERS, seconds=deadline_seconds)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pool.close()

    async def render(
        self, runs: Sequence[Run], format: ExportFormat, options: ExportOptions | None = None
    ) -> Rendered:
        """One run, or a conversation's runs from the oldest, as a file."""
        options = options or ExportOptions()
        FORMATS[format].require_libraries()
        name = file_name(turns_of(runs), format, options.title)
        if not self._places.room_for(current_user()):
            message = "Too many exports are waiting. Try again shortly."
            raise NewsAgentError(ErrorCode.LIMIT_EXCEEDED, message, status=429, retry_after=5)
        try:
            async with self._places.place():
                job = Job(runs=list(runs), format=format, options=await _with_clean_logo(options))
                reply = await self._pool.run(
                    "news_agent.exports.worker:reply_to", job.model_dump_json()
                )
        except (CallFailed, WorkerDied) as error:
            cause = str(error) or "the worker process died"
            log.error("export_failed", format=format, run_id=runs[-1].id, cause=cause)
            message = f"The {FORMATS[format].label} could not be made. Try another format."
            raise NewsAgentError(ErrorCode.INTERNAL_ERROR, message) from None
        except TimeoutError:
            raise NewsAgentError(
                ErrorCode.DEADLINE_EXCEEDED,
                f"The export took more than {self._deadline_seconds:g} s. "
                "Export one run rather than the conversation, or try another format.",
            ) from None
        report, _, content = reply.partition(b"\n")
        warnings = Report.model_validate_json(report).warnings
        if options.logo and not FORMATS[format].shows_pictures:
            message = f"A {FORMATS[format].label} holds no pictures, so it has no logo."
            warnings.append(
                ExportWarning(code=WarningCode.INSTRUCTION_NOT_FOLLOWED, message=message)
            )
        return Rendered(name, FORMATS[format].media_type, content, warnings)


async def _with_clean_logo(options: ExportOptions) -> ExportOptions:
    """Read the logo before the worker does, so that a bad one is refused with its cause."""
    if not (given := options.logo):
        return options
    logo = await in_thread(lambda: read_logo(given))
    return options.model_copy(update={"logo": logo.data_url})
