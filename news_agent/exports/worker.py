"""Render one export. This runs in a worker process."""

from importlib import import_module

from news_agent.exports.assembly import assemble, presented
from news_agent.exports.audiences import shaped
from news_agent.exports.formats import FORMATS
from news_agent.exports.jobs import Job, Report


def render(job: Job) -> tuple[Report, bytes]:
    format = FORMATS[job.format]
    document = shaped(presented(assemble(job.runs), job.options), job.options.audience)
    content = import_module(f"news_agent.exports.formats.{format.module}").render(
        document, job.options
    )
    if "typst" not in format.needs:
        return Report(), content
    from news_agent.exports.typesetting import font_warnings

    return Report(warnings=font_warnings(document)), content


def reply_to(job: str) -> bytes:
    """Render a job given as JSON, and return the report on one line, then the file."""
    report, content = render(Job.model_validate_json(job))
    return report.model_dump_json().encode() + b"\n" + content
