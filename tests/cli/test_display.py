"""What reaches the screen, from a scripted service that can send what a real one should not."""

import json
import re
import threading

import pytest

from news_agent.text.markdown import escape_markdown
from tests.cli.terminal import Terminal
from tests.client.gateway import Gateway, canned_log, canned_run, reply

HOSTILE = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e[bold red]loud[/] <b>tag</b>"
SOURCE = {
    "id": 1,
    "url": "https://harbour.example/strike",
    "title": "Dockers strike",
    "publisher": "Harbour Times",
    "published": "2026-01-01T09:00:00Z",
    "credibility": "high",
    "read": "full",
    "story": "s1",
    "origin": "demo",
    "retrieved_at": "2026-01-01T10:00:00Z",
}


def answer(body, **fields):
    text = f"{body}\n\nSources\n- [1] Dockers strike"
    return {"text": text, "body_end": len(body), "mode": "model", "sources": [SOURCE]} | fields


def service(final, *earlier):
    log = canned_log(*earlier, {"type": "answer", "answer": final})
    return Gateway(reply(canned_run()), reply(log), reply(canned_run("succeeded", answer=final)))


def hostile_service():
    claim = {"id": 1, "text": HOSTILE, "sources": [1], "verdict": "unsure", "reason": HOSTILE}
    claim |= {"evidence": [{"source": 1, "quote": HOSTILE}], "independent_sources": 1}
    source = SOURCE | dict.fromkeys(["title", "publisher"], HOSTILE)
    return service(
        answer(
            f"{HOSTILE} <https://x.example/%1B]0;owned%07> &#13; [1]",
            sources=[source | {"url": f"https://x.example/\x1b\\{HOSTILE}"}],
            claims=[claim | {"checked_by": "rules"}],
        ),
        {"type": "node", "node_name": HOSTILE, "node_output": HOSTILE},
        {"type": "warning", "code": "tool_failed", "message": HOSTILE},
        {"type": "plan", "questions": [HOSTILE]},
        {"type": "token", "text": HOSTILE},
    )


def test_nothing_from_a_page_or_a_model_acts_on_the_terminal(tmp_path):
    with (
        hostile_service() as gateway,
        Terminal("ask", "News?", "--quotes", "--url", gateway.url, folder=tmp_path) as terminal,
    ):
        assert terminal.exit_code() == 0
        assert terminal.text.count("[bold red]loud[/] <b>tag</b>") >= 8
    for sequence in ["\x1b]0", "\x07", "\x1b[2J", "\x9b", "\u202e", "\x1b]8"]:
        assert sequence.encode() not in terminal.raw


@pytest.mark.parametrize("flag", ["--quotes", "--json"])
def test_a_pipe_gets_no_control_characters(cli, flag):
    with hostile_service() as gateway:
        result = cli("ask", "News?", flag, "--url", gateway.url)
    assert "loud" in result.stdout
    assert result.output.replace("\n", "").isprintable()


def test_a_pipe_gets_only_the_final_answer(cli):
    final = answer("The port closed [1].")
    step = {"type": "node", "node_name": "tools_node", "node_output": "3 results"}
    with service(final, step, {"type": "token", "text": "A draft"}) as gateway:
        result = cli("ask", "News?", "--url", gateway.url)
    assert result.stdout == final["text"] + "\n"
    assert "3 results" in result.stderr


def test_a_reset_takes_back_a_draft_taller_than_the_screen(tmp_path):
    final = answer("The port closed [1]. It sank. [unsupported]")
    draft = {"type": "token", "text": "A false start.\n\n" * 30 + "The draft's end."}
    again = [{"type": "reset", "reason": "takeover"}, {"type": "token", "text": "Afresh"}]
    log = canned_log(draft, *again, {"type": "answer", "answer": final})
    seen = threading.Semaphore(0)

    def paced():
        yield log[0]
        seen.acquire(timeout=60)
        yield from log[1:3]
        seen.acquire(timeout=60)
        yield from log[3:]

    script = reply(canned_run()), reply(paced()), reply(canned_run("succeeded", answer=final))
    with (
        Gateway(*script) as gateway,
        Terminal("ask", "News?", "--url", gateway.url, folder=tmp_path, rows=12) as terminal,
    ):
        terminal.sees("The draft's end.")
        seen.release()
        terminal.sees("Afresh")
        assert "false start" not in terminal.text
        seen.release()
        assert terminal.exit_code() == 0
        assert "The port closed [1]. It sank. [unsupported]" in terminal.text
        assert "Afresh" not in terminal.text
    assert re.search(rb"\x1b]8;[^;]*;https://harbour.example/strike", terminal.raw)
    assert b"\x1b[1;31m[unsupported]" in terminal.raw


def test_no_color_is_honoured(tmp_path):
    with (
        service(answer("It sank [1]. [unsupported]")) as gateway,
        Terminal("ask", "News?", "--url", gateway.url, folder=tmp_path, NO_COLOR=1) as terminal,
    ):
        terminal.sees("[unsupported]")
        assert terminal.exit_code() == 0
    assert not re.search(rb"\x1b\[(\d+;)*[349]\d[;m]", terminal.raw)


def test_a_schema_prints_the_answer_as_data(cli, tmp_path):
    (tmp_path / "toll.json").write_text('{"type": "object"}', encoding="utf-16")
    with service(answer("Twelve [1].", data={"ships": 12})) as gateway:
        result = cli("ask", "How many?", "--schema", "toll.json", "--url", gateway.url)
    assert json.loads(gateway.seen[0].body)["output_schema"] == {"type": "object"}
    assert json.loads(result.stdout) == {"ships": 12}


def test_a_server_cannot_choose_where_a_file_is_saved(cli, tmp_path):
    (tmp_path / "out").mkdir()
    warnings = json.dumps([{"code": "font_missing", "message": "No font for Thai."}])
    offer = 'attachment; filename="../.profile"'
    file = reply(b"text", Content_Disposition=offer, X_Export_Warnings=warnings)
    with Gateway(file, reply(b'{"items": [], "next_cursor": null}')) as gateway:
        result = cli("export", "r1", "-o", "out", "--url", gateway.url)
    assert [path.relative_to(tmp_path).parts for path in tmp_path.rglob("*profile")] == [
        ("out", "profile")
    ]
    assert "No font for Thai." in result.stderr


def test_progress_shows_no_markdown_escapes(cli):
    title = r"1. Strike | Harbour *Times* C:\port"
    step = {"type": "node", "node_name": "tools_node", "node_output": escape_markdown(title)}
    with service(answer("The port closed [1]."), step) as gateway:
        assert f"fetch: {title}\n" in cli("ask", "News?", "--url", gateway.url).stderr
