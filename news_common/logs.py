"""Logs that hold no secret and nobody's text, from us or from our libraries.

An exception's message can quote anything: SQL parameters, a rejected value, an address with a key.
So only its type and frames are written, unless the level is `debug`.
"""

import errno
import json
import logging
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from types import FrameType
from typing import Literal

import structlog
from structlog.typing import EventDict

Level = Literal["debug", "info", "warning", "error"]
Format = Literal["auto", "json", "text"]

log = structlog.get_logger()

_INNERMOST_FRAMES = 40
_MOST_EXCEPTIONS = 10


def configure_logs(level: Level, log_format: Format) -> None:
    """Send all of the process's logs to stderr, in one format. Only commands call this."""
    as_text = log_format == "text" or (log_format == "auto" and sys.stderr.isatty())
    verbatim = level == "debug"

    def write(_: object, level: str, fields: EventDict) -> EventDict:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        line = {"timestamp": now, "level": level, "event": fields.pop("event", ""), **fields}
        if error := _exception_in(line):
            line["exception"] = describe(error, verbatim=verbatim)
        # A closed pipe or a full disk must not fail a run.
        with suppress(OSError, ValueError):
            # Looked up each time, since a live display takes stderr over to keep its place.
            sys.stderr.write((_as_text(line) if as_text else json.dumps(line, default=str)) + "\n")
        raise structlog.DropEvent

    structlog.configure(
        processors=[structlog.contextvars.merge_contextvars, write],
        logger_factory=structlog.ReturnLoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
    # Below warnings, libraries log every address and message that they handle.
    logging.basicConfig(
        handlers=[_LibraryRecords(verbatim)], level="ERROR" if level == "error" else "WARNING"
    )
    if not verbatim:
        _catch_what_python_prints()


def defer_to_host_logging() -> None:
    """Send our logs to the host program's `logging`, or structlog would print them with locals."""

    def render(_: object, __: str, fields: EventDict) -> str:
        if error := _exception_in(fields):
            fields["exception"] = describe(error)
        return _sentence(fields)

    if not structlog.is_configured():
        structlog.configure(
            [structlog.stdlib.filter_by_level, structlog.contextvars.merge_contextvars, render],
            logger_factory=structlog.stdlib.LoggerFactory(),
        )


@contextmanager
def root_logger_kept() -> Iterator[None]:
    """Keep a library that calls `logging.basicConfig` in this block from changing the logs."""
    logging.root.addHandler(placeholder := logging.NullHandler())
    try:
        yield
    finally:
        logging.root.removeHandler(placeholder)


def describe(error: BaseException, *, verbatim: bool = False) -> str:
    """Format the exception, then its causes and members, each with its frames, innermost last."""
    lines = []
    for relation, each in _family(error):
        kind = f"{type(each).__module__}.{type(each).__qualname__}".removeprefix("builtins.")
        detail = str(each) if verbatim else _fixed_detail(each)
        lines.append(f"{relation}{kind}: {detail}" if detail else relation + kind)
        frames = list(traceback.walk_tb(each.__traceback__))[-_INNERMOST_FRAMES:]
        lines += [f"  {f.f_code.co_filename}:{line} in {f.f_code.co_name}" for f, line in frames]
    return "\n".join(lines)


def _family(error: BaseException) -> Iterator[tuple[str, BaseException]]:
    found = [("", error)]
    for relation, each in found:
        yield relation, each
        cause = each.__cause__ or (None if each.__suppress_context__ else each.__context__)
        members = each.exceptions if isinstance(each, BaseExceptionGroup) else ()
        for link in [("caused by ", cause), *(("including ", member) for member in members)]:
            is_new = all(link[1] is not known for _, known in found)
            if link[1] is not None and is_new and len(found) < _MOST_EXCEPTIONS:
                found.append((link[0], link[1]))


def _fixed_detail(error: BaseException) -> str | None:
    """Return a detail that cannot quote input, such as an errno name or an SQL state."""
    if isinstance(error, OSError):
        return errno.errorcode.get(error.errno or 0)
    if isinstance(error, ImportError | NameError):
        return error.name
    return getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None)


def _exception_in(fields: EventDict) -> BaseException | None:
    given = fields.pop("exc_info", None)
    if isinstance(given, tuple):
        given = given[1]
    return given if isinstance(given, BaseException) else sys.exception() if given else None


def _as_text(line: EventDict) -> str:
    return f"{line.pop('timestamp')[11:-1]} {line.pop('level'):<7} {_sentence(line)}"


def _sentence(fields: EventDict) -> str:
    """Format the fields as a line, escaping whatever could act on a terminal or start a line."""

    def shown(value: object) -> str:
        text = str(value)
        return text if text.isprintable() and " " not in text else repr(text)

    frames = fields.pop("exception", "").splitlines()
    words = [shown(fields.pop("event", "")), *(f"{k}={shown(v)}" for k, v in fields.items())]
    return "\n    ".join([" ".join(words), *(f if f.isprintable() else repr(f) for f in frames)])


class _LibraryRecords(logging.Handler):
    def __init__(self, verbatim: bool) -> None:
        super().__init__()
        self._verbatim = verbatim

    def emit(self, record: logging.LogRecord) -> None:
        # A library may have lowered its own logger's level.
        if record.levelno < logging.WARNING:
            return
        try:
            write = log.error if record.levelno >= logging.ERROR else log.warning
            write(
                "library_message",
                logger=record.name,
                message=record.getMessage() if self._verbatim else _fixed_words(record),
                at=f"{record.pathname}:{record.lineno}",
                exc_info=record.exc_info[1] if record.exc_info else None,
            )
        except Exception as error:
            # Not `handleError`, which prints the record's arguments.
            log.error("library_message_lost", logger=record.name, exc_info=error)


def _fixed_words(record: logging.LogRecord) -> str:
    """Return the part of a message that is written in the library's source, without values."""
    frame: FrameType | None = sys._getframe()
    while frame and (frame.f_code.co_filename, frame.f_lineno) != (record.pathname, record.lineno):
        frame = frame.f_back
    message = record.msg if isinstance(record.msg, str) else ""
    written = frame.f_code.co_consts if frame else ()
    starts = [text for text in written if isinstance(text, str) and message.startswith(text)]
    fixed = max(starts, key=len, default="")
    return fixed.strip() if fixed == message else fixed + "…"


def _catch_what_python_prints() -> None:
    def show_warning(_: object, category: type[Warning], file: str, line: int, *__: object) -> None:
        log.warning("python_warning", category=category.__name__, at=f"{file}:{line}")

    def crashed(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit | KeyboardInterrupt):
            log.error("uncaught_exception", exc_info=error)

    warnings.showwarning = show_warning  # type: ignore[assignment]
    sys.excepthook = lambda _, error, __: crashed(error)
    sys.unraisablehook = lambda details: crashed(details.exc_value)
    threading.excepthook = lambda details: crashed(details.exc_value)
