import asyncio
import signal
import subprocess
import sys

import pytest

from news_agent.contract.errors import NewsAgentError
from news_agent.exports import Exporter, ExportOptions
from news_common.shares import acting_for
from tests.exports import samples
from tests.exports.readers import slides, text_of


async def refusal(rendering):
    with pytest.raises(NewsAgentError) as caught:
        await rendering
    return caught.value


async def test_exports_asked_for_at_once_each_get_their_own_file():
    async with Exporter() as exporter:
        deck, text = await asyncio.gather(
            exporter.render([samples.brief()], "pptx", ExportOptions(slides=5)),
            exporter.render([samples.one_line()], "txt"),
        )

    assert deck.name == "the-port-veldra-strike-cost-backlog-and-the-way-out-2031-03-18.pptx"
    assert len(slides(deck.content)) == 5
    assert text.media_type == "text/plain; charset=utf-8"
    assert "reopened" in text_of(text.content, "txt")


async def test_a_stuck_worker_is_killed_at_the_deadline():
    async with Exporter(deadline_seconds=0.01) as exporter:
        error = await refusal(exporter.render([samples.chat()], "pdf"))

    assert error.code == "deadline_exceeded"


async def test_a_full_queue_refuses_at_once():
    async with Exporter(max_waiting=1) as exporter:
        with acting_for("someone"):
            first = asyncio.create_task(exporter.render([samples.chat()], "txt"))
            await asyncio.sleep(0)
            error = await refusal(exporter.render([samples.chat()], "txt"))
        await first

    assert (error.code, error.status) == ("limit_exceeded", 429)


@pytest.mark.parametrize("status", ["queued", "running", "waiting", "failed"])
async def test_a_run_with_no_answer_is_refused(status):
    error = await refusal(Exporter().render([samples.run(None, status=status)], "md"))

    assert error.code == "wrong_state"
    assert status in error.message


async def test_a_missing_library_is_named_with_its_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)

    error = await refusal(Exporter().render([samples.chat()], "pdf"))

    assert error.code == "extra_missing"
    assert "pip install '.[exports]'" in error.message


def test_the_worker_ends_when_the_service_is_killed():
    program = f"""
import asyncio, os, sys
from news_agent.exports import Exporter
from news_agent.contract.records import Run

async def main():
    await Exporter().render([Run.model_validate_json(sys.stdin.read())], "pdf")
    print(sorted({{"typst", "docx", "pptx", "xlsxwriter", "PIL"}} & set(sys.modules)), flush=True)
    os.kill(os.getpid(), {signal.SIGKILL})

asyncio.run(main())
"""
    # The worker shares the service's stderr, so this returns only once both have ended.
    service = subprocess.run(
        [sys.executable, "-c", program],
        input=samples.chat().model_dump_json(),
        capture_output=True,
        text=True,
        timeout=90,
    )

    assert (service.returncode, service.stdout, service.stderr) == (-signal.SIGKILL, "[]\n", "")
