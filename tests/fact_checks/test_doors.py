"""Documents and checks through the clients, the terminal and MCP."""

import json

from click.testing import CliRunner

from news_agent.cli.main import main
from news_agent.client import AsyncClient
from tests.api.test_mcp_door import call, connect
from tests.documents import files
from tests.documents.files import PARAGRAPHS, SECRET


def test_the_terminal_checks_a_word_file_against_an_uploaded_pdf(extractive_user, web, tmp_path):
    (tmp_path / "memo.pdf").write_bytes(files.pdf())
    (tmp_path / "draft.docx").write_bytes(files.word())

    def run(*words):
        there = "--url", str(extractive_user.base_url), "--user", extractive_user.name
        result = CliRunner().invoke(main, [*map(str, words), *there], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    document = run("documents", "add", tmp_path / "memo.pdf").strip()
    checked = run("check", tmp_path / "draft.docx", "--document", document, "--no-search")

    assert not web.searches
    assert f"“{SECRET}” (uploaded document, p. 2) [1]" in checked
    assert f"Supported: {len(PARAGRAPHS)}" in run("recheck")
    assert [json.loads(line)["id"] for line in run("documents", "list", "--json").splitlines()] == [
        document
    ]
    assert SECRET in run("documents", "show", document)
    run("documents", "delete", document)
    assert "Supported" not in run("recheck")


async def test_the_async_client_checks_a_text_against_its_documents(extractive_user):
    async with AsyncClient(str(extractive_user.base_url), user_id=extractive_user.name) as client:
        note = await client.add_document(SECRET, "Note")
        file = await client.upload_document(files.html(), name="memo.html")
        run = await client.check_draft(SECRET, documents=[note.id], search=False)
        again = await client.wait((await client.recheck(run.id)).id)
        await client.delete_document(note.id)

        assert [source.title for source in again.answer.sources] == ["Note"]
        assert (await client.list_documents()).items == [file]
        assert (await client.get_document(file.id)).title == files.TITLE


async def test_an_agent_checks_a_draft_against_a_text_that_it_adds(extractive_user):
    async with connect(extractive_user) as session:
        added = await call(session, "add_document", text=SECRET)
        wrong = SECRET.replace("47", "74")
        checked = await call(session, "check_draft", text=wrong, documents=[added["id"]])
        again = await call(session, "recheck_answer", id=checked["id"])

        assert (await call(session, "list_documents"))["items"] == [added]
    for result in (checked, again):
        assert [(c["text"], c["verdict"]) for c in result["flagged"]] == [(wrong, "unsupported")]
