"""The same work through both Python clients, the terminal and MCP."""

import base64
import json

import pytest

from news_agent import Edit, NewsAgentError
from tests.api.test_mcp_door import call
from tests.api.test_mcp_door import connect as connect_mcp
from tests.cli.conftest import cli  # noqa: F401
from tests.client.conftest import connect  # noqa: F401
from tests.review.conftest import SHIPS, WRONG, ask, share
from tests.review.test_handing_on import logo

LOGO = base64.b64decode(logo().partition(",")[2])


def test_the_python_clients(connect, agent, user):  # noqa: F811
    owner, other = (connect(agent.url, user_id=user.name + end) for end in ("", "-colleague"))
    first = ask(user)["id"]
    given = owner.share(first, user=f"{user.name}-colleague", role="reviewer")
    assert owner.list_shares(first) == [given]
    second = other.wait(other.edit(first, [Edit(claim=2, remove=True), {"title": "Board note"}]).id)
    assert WRONG not in second.answer.text
    assert other.sign_off(second.id, "Read.").sign_offs[0].note == "Read."
    assert [version.title for version in other.list_versions(first)] == [None, "Board note"]
    assert SHIPS in owner.list_quotes(second.id)[0].after
    assert [run.id for run in other.list_runs(q="mayor", shared=True).items] == [first]
    assert b"<img" in other.export_run(second.id, "html", logo=LOGO, author="Desk").content
    owner.unshare(first, given.id)
    with pytest.raises(NewsAgentError, match="no such run"):
        other.get_run(first)


def test_the_terminal(cli, agent, user, tmp_path):  # noqa: F811
    def run(*words, name=user.name):
        return cli(*words, "--url", agent.url, "--user", name)

    first, colleague = ask(user)["id"], f"{user.name}-colleague"
    assert f"  2  unsupported: {WRONG}" in run("show", first).stdout
    assert "flagged" in run("sign", first).stderr
    shared = run("share", first, "--with", colleague, "--reviewer").stdout.split()
    assert shared[1:] == ["reviewer", colleague]
    edited = run(
        "edit", first, "--override", "2", "supported", "Seen.", "--remove", "3", name=colleague
    )
    assert WRONG in edited.stdout and SHIPS not in edited.stdout
    second = json.loads(run("find", "mayor", "--json", name=colleague).stdout.splitlines()[0])["id"]
    assert second in edited.stderr
    assert (
        f"Signed off by {colleague}" in run("sign", second, "--note", "Fine", name=colleague).stdout
    )
    assert f"{colleague} overrode unsupported. Seen." in run("show", second).stdout
    assert "1 ruled by a reviewer" in edited.stdout + edited.stderr
    assert f"newest version, which is {second}" in run("export", first, "-o", "-").stderr
    (tmp_path / "logo.png").write_bytes(LOGO)
    page = run("export", second, "-f", "html", "-o", "-", "--logo", "logo.png", "--author", "Desk")
    assert "newest" not in page.stderr
    assert "<img" in page.stdout and "Desk · Signed off" in page.stdout
    assert "nobody" in run("share", first, "--end", shared[0]).stderr
    assert run("find", "--shared", name=colleague).exit_code == 5


async def test_mcp(agent, user):
    with agent.user() as reviewer:
        share(user, ask(user), "reviewer", user=reviewer.name)
        async with connect_mcp(reviewer) as session:
            [found] = (await call(session, "search_briefs", words="mayor"))["items"]
            claims = (await call(session, "get_claims", id=found["id"]))["claims"]
            edits = [{"claim": one["id"], "remove": True} for one in claims if WRONG in one["text"]]
            edited = await call(session, "edit_brief", id=found["id"], edits=edits)
    assert (found["owner"], edited["flagged"], edited["thread_id"]) == (user.name, [], "")
    assert SHIPS in edited["text"]


def test_a_checked_draft_is_found_by_its_title_or_first_words(cli, agent, user):  # noqa: F811
    for draft in (f"# Board note\n\n{SHIPS}.", f"{SHIPS}."):
        ask(user, draft, kind="check")
    untitled, titled = cli("find", "--url", agent.url, "--user", user.name).stdout.splitlines()
    assert SHIPS[:40] in untitled and "Board note (fact check)" in titled
