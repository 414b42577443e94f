"""Send every log line, ours and our libraries', to stderr in one format."""

import logging
import sys

import structlog

from news_agent.cli.plain import inert


class _Stderr(logging.Handler):
    """Looks stderr up each time, since a live display takes it over to keep its place."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            sys.stderr.write(inert(self.format(record)) + "\n")
        except Exception:
            self.handleError(record)


def configure_logs(level: str, log_format: str) -> None:
    as_text = log_format == "text" or (log_format == "auto" and sys.stderr.isatty())
    fields: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*fields, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
    renderer: structlog.typing.Processor = (
        structlog.dev.ConsoleRenderer(colors=False)
        if as_text
        else structlog.processors.JSONRenderer()
    )
    handler = _Stderr()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=fields))
    # Below warnings, libraries log the addresses and messages they handle.
    logging.basicConfig(handlers=[handler], level=logging.ERROR if level == "error" else "WARNING")
    logging.getLogger("news_agent").setLevel(level.upper())
