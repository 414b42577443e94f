"""Render in a child process: a renderer holds the GIL, and would stall every live stream."""

import asyncio
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

import structlog

from news_agent.contract.answers import ExportFormat
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.exports.downloads import file_name, turns_of
from news_agent.exports.formats import FORMATS
from news_agent.exports.jobs import FRAME_SIZE, Job, Rendered, Report, frame
from news_agent.exports.options import ExportOptions

log = structlog.get_logger()

# The worker lays out text from the web with native code, so it gets none of our keys.
_INHERITED = (
    *("PATH", "HOME", "PYTHON", "LD_LIBRARY_PATH", "DYLD_", "XDG_", "FONTCONFIG_"),
    *("SYSTEMROOT", "WINDIR", "USERPROFILE"),
)


class Exporter:
    """One worker, started on first use and replaced when it dies. Exports take turns."""

    def __init__(self, *, deadline_seconds: float = 60, max_waiting: int = 64) -> None:
        self._deadline_seconds = deadline_seconds
        self._places = asyncio.Semaphore(max_waiting)
        self._turn = asyncio.Lock()
        self._worker: asyncio.subprocess.Process | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stop_worker()

    async def render(
        self, runs: Sequence[Run], format: ExportFormat, options: ExportOptions | None = None
    ) -> Rendered:
        """One run, or a conversation's runs from the oldest, as a file."""
        FORMATS[format].require_libraries()
        name = file_name(turns_of(runs), format)
        if self._places.locked():
            message = "Too many exports are waiting. Try again shortly."
            raise NewsAgentError(ErrorCode.LIMIT_EXCEEDED, message, status=429, retry_after=5)
        job = Job(
            runs=list(runs),
            format=format,
            options=options or ExportOptions(),
            deadline_seconds=self._deadline_seconds,
        )
        async with self._places, self._turn:
            report, content = await self._run(job)
        if report.failure:
            log.error("export_failed", format=format, run_id=runs[-1].id, cause=report.failure)
            message = f"The {FORMATS[format].label} could not be made. Try another format."
            raise NewsAgentError(ErrorCode.INTERNAL_ERROR, message)
        return Rendered(name, FORMATS[format].media_type, content, report.warnings)

    async def _run(self, job: Job) -> tuple[Report, bytes]:
        try:
            async with asyncio.timeout(self._deadline_seconds):
                try:
                    return await self._exchange(job)
                except (asyncio.IncompleteReadError, ConnectionError):
                    # It may have died while idle, through no fault of this job.
                    return await self._exchange(job)
        except (asyncio.IncompleteReadError, ConnectionError):
            return Report(failure="the worker process died"), b""
        except TimeoutError:
            raise NewsAgentError(
                ErrorCode.DEADLINE_EXCEEDED,
                f"The export took more than {self._deadline_seconds:g} s. "
                "Export one run rather than the conversation, or try another format.",
            ) from None

    async def _exchange(self, job: Job) -> tuple[Report, bytes]:
        worker = self._worker = self._worker or await _start_worker()
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(frame(job.model_dump_json().encode()))
            await worker.stdin.drain()
            report = Report.model_validate_json(await _read_frame(worker.stdout))
            return report, await _read_frame(worker.stdout)
        except BaseException:
            # Cancellation included: the reply left in the pipe would go to the next caller.
            await self._stop_worker()
            raise

    async def _stop_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.communicate()


async def _start_worker() -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",  # A `json.py` in the operator's folder must not be imported.
        "-m",
        "news_agent.exports.worker",
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env={name: value for name, value in os.environ.items() if name.startswith(_INHERITED)},
    )


async def _read_frame(pipe: asyncio.StreamReader) -> bytes:
    (size,) = FRAME_SIZE.unpack(await pipe.readexactly(FRAME_SIZE.size))
    return await pipe.readexactly(size)
