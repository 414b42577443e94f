"""The process that renders. It ends when its input closes, so it dies with the service."""

import faulthandler
import signal
import sys
import traceback
from importlib import import_module

from news_agent.exports.assembly import assemble
from news_agent.exports.audiences import shaped
from news_agent.exports.formats import FORMATS
from news_agent.exports.jobs import FRAME_SIZE, Job, Report, frame


def render(job: Job) -> tuple[Report, bytes]:
    format = FORMATS[job.format]
    document = shaped(assemble(job.runs), job.options.audience)
    content = import_module(f"news_agent.exports.formats.{format.module}").render(
        document, job.options
    )
    if "typst" not in format.needs:
        return Report(), content
    from news_agent.exports.typesetting import font_warnings

    return Report(warnings=font_warnings(document)), content


def main() -> None:
    # Ctrl-C reaches the whole process group, and the service decides when we stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    jobs, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    while size := jobs.read(FRAME_SIZE.size):
        job = Job.model_validate_json(jobs.read(*FRAME_SIZE.unpack(size)))
        # If the service is killed in the middle of a job, nobody else would enforce the deadline.
        faulthandler.dump_traceback_later(job.deadline_seconds + 1, exit=True)
        try:
            report, content = render(job)
        except Exception as error:
            # The exception's message may quote the answer, which stays out of the logs.
            place = traceback.extract_tb(error.__traceback__)[-1]
            failure = f"{type(error).__name__} at {place.filename}:{place.lineno}"
            report, content = Report(failure=failure), b""
        faulthandler.cancel_dump_traceback_later()
        replies.write(frame(report.model_dump_json().encode()) + frame(content))
        replies.flush()


if __name__ == "__main__":
    main()
