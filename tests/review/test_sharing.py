"""Sign-off, shares, and what erasure and retention leave of them."""

import json
import re
import subprocess
from pathlib import Path

import psycopg

from tests.documents.files import INSURANCE, SECRET, upload
from tests.review.conftest import (
    ADMIN,
    SHIPS,
    WRONG,
    ask,
    claim_with,
    edit,
    get,
    override,
    send,
    share,
    sign,
    statuses,
)
from tests.support.agent import Agent
from tests.support.processes import clean_env, command

MANUAL = Path(__file__).parents[2] / "docs" / "review.md"


def trail(user):
    reply = user.get("/admin/audit", params={"user_id": user.name}, headers=ADMIN)
    return [(e["action"], e["shared_with"], e["role"]) for e in reply.json()["items"][::-1]]


def everything_stored(office):
    if not (uri := office.settings.get("POSTGRES_CHECKPOINTER_URI")):
        return b"".join(path.read_bytes() for path in office.data_dir.glob("*.sqlite*"))
    with psycopg.connect(uri) as database:
        names = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        tables = [database.execute(f"SELECT * FROM {name}").fetchall() for (name,) in list(names)]
    return repr(tables).encode()


def test_a_version_is_signed_once_its_flags_are_resolved_and_the_next_is_not(people):
    owner, reviewer, _ = people
    first = ask(owner)
    share(owner, first, "reviewer", user=reviewer.name)
    refused = sign(reviewer, first)
    assert (refused.status_code, refused.json()["code"]) == (409, "wrong_state")

    second = edit(reviewer, first, override(first, WRONG, "unsupported", "Flagged on purpose."))
    assert (second["owner"], second["role"]) == (owner.name, "reviewer")
    assert get(owner, second["id"])["thread_id"] == "t"
    assert reviewer.get("/v1/threads").json()["items"] == []
    sign(reviewer, second, note="Fit to send.")
    sign(reviewer, second, note="Again.")
    theirs, own = sign(owner, second).json()["sign_offs"]
    assert (theirs["user"], theirs["note"], own["user"]) == (
        reviewer.name,
        "Fit to send.",
        owner.name,
    )
    [recipe] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    exec(recipe, manual := {})
    assert theirs["digest"] == own["digest"] == manual["digest"](second["answer"])

    third = edit(owner, second, {"claim": claim_with(second, WRONG)["id"], "remove": True})
    assert third["sign_offs"] == [] and len(get(reviewer, second["id"])["sign_offs"]) == 2
    assert sign(owner, third).json()["sign_offs"][0]["digest"] != own["digest"]
    assert [action for action, *_ in trail(reviewer)] == ["run.edit", "run.sign_off"]


def test_a_reviewers_edit_spends_the_reviewers_tokens(user, agent):
    def spent(person):
        return person.get("/v1/me").json()["usage"]["total_tokens"]

    first = ask(user)
    before = spent(user)
    with agent.user() as reviewer:
        share(user, first, "reviewer", user=reviewer.name)
        edit(reviewer, first, {"claim": 1, "text": "Dockers are out"})
        assert spent(reviewer) > 0 and spent(user) == before


def test_a_reader_sees_the_document_and_nothing_else_until_it_is_unshared(people):
    owner, reader, stranger = people
    other = ask(owner, "What of my secret port plan?", "secret-thread")
    first = ask(owner, thread_id="secret-thread", metadata={"client": "secret"})
    owner.post(f"/v1/runs/{first['id']}/feedback", json={"rating": "up", "comment": "secret"})
    given = share(owner, first, user=reader.name)
    second = edit(owner, first, {"title": "Board note"})

    for run in first, second:
        path = f"/v1/runs/{run['id']}"
        routes = ("", "/events", "/versions", "/quotes", "/export?format=json")
        seen = "".join(reader.get(path + route).raise_for_status().text for route in routes)
        assert SHIPS in seen and "secret" not in seen and "spoiling" not in seen
    [quote, *_] = owner.get(f"/v1/runs/{second['id']}/quotes").json()["items"]
    assert "spoiling" in quote["after"]
    assert {route: code for route, code in statuses(reader, second).items() if code != 404} == {
        **dict.fromkeys(
            ["GET ", "GET /events", "GET /versions", "GET /quotes", "GET /export"], 200
        ),
        **dict.fromkeys(["POST /edits", "POST /sign-off"], 403),
        **dict.fromkeys(["GET /shares", "POST /shares", "DELETE /shares"], 403),
    }
    listed = reader.get("/v1/runs", params={"shared": True}).json()["items"]
    assert [run["id"] for run in listed] == [second["id"], first["id"]]
    assert reader.get("/v1/runs").json()["items"] == []
    assert {*statuses(reader, other).values(), *statuses(stranger, second).values()} == {404}

    assert owner.get(f"/v1/runs/{second['id']}/shares").json()["items"] == [given]
    assert owner.delete(f"/v1/runs/{second['id']}/shares/{given['id']}").status_code == 204
    assert set(statuses(reader, first).values()) == {404}
    party = f"user:{reader.name}", "reader"
    assert [one for one in trail(owner) if one[1]] == [
        ("run.share", *party),
        ("run.unshare", *party),
    ]


def test_a_group_has_its_role_while_the_gateway_names_it(people, user):
    owner, member, _ = people
    first = ask(owner)
    share(owner, first, user=member.name)
    share(owner, first, group="legal")
    share(owner, first, "reviewer", group="legal")
    assert len(owner.get(f"/v1/runs/{first['id']}/shares").json()["items"]) == 2
    assert send(member, first, {"title": "Ours"}).status_code == 403
    member.headers["X-Groups"] = "sales, legal"
    assert edit(member, first, {"title": "Ours"})["role"] == "reviewer"

    for body in {}, {"user": "a", "group": "b"}, {"user": owner.name}, {"user": "a", "rol": "x"}:
        assert owner.post(f"/v1/runs/{first['id']}/shares", json=body).status_code == 422
    without_groups = user.post(f"/v1/runs/{ask(user)['id']}/shares", json={"group": "legal"})
    assert "NEWS_AGENT_GROUPS_HEADER" in without_groups.text


def test_erasing_a_reviewer_leaves_the_document_signed_and_erasing_its_owner_nothing(
    people, office
):
    owner, reviewer, reader = people
    first = ask(owner, "What of the zanzibarite strike at Port Halvern?")
    share(owner, first, "reviewer", user=reviewer.name)
    share(owner, first, user=reader.name)
    second = edit(reviewer, first, override(first, WRONG, note="My cousin saw it."))
    third = edit(owner, second, {"title": "Final"})
    [signed] = sign(reviewer, third, note="My last day here.").json()["sign_offs"]

    reviewer.delete("/v1/me").raise_for_status()
    kept = get(owner, third["id"])
    assert kept["sign_offs"] == [signed | {"user": None, "note": None}]
    assert sign(owner, third).json()["sign_offs"][1]["digest"] == signed["digest"]
    assert claim_with(kept, WRONG)["review"]["was"] == "unsupported"
    stored = everything_stored(office)
    assert b"zanzibarit" in stored
    for words in reviewer.name, "My cousin", "My last day":
        assert words.encode() not in stored

    owner.delete("/v1/me").raise_for_status()
    assert reader.get("/v1/runs", params={"shared": True}).json()["items"] == []
    assert b"anzibarit" not in everything_stored(office)


def test_retention_spares_a_signed_version_with_its_passages_and_shares(agent_settings):
    with Agent(agent_settings) as agent, agent.ready().user() as owner, agent.user() as reader:
        first = ask(owner)
        share(owner, first, user=reader.name)
        second = edit(owner, first, override(first, WRONG))
        sign(owner, second).raise_for_status()
        edit(owner, second, {"title": "Unsigned"})
        prune = [command("news-agent"), "prune", "--days", "1e-9"]
        subprocess.run(prune, env=clean_env(agent.settings), check=True, capture_output=True)

        assert [run["id"] for run in owner.get("/v1/runs").json()["items"]] == [second["id"]]
        assert "spoiling" in json.dumps(owner.get(f"/v1/runs/{second['id']}/quotes").json())
        assert get(reader, second["id"])["sign_offs"]


def test_a_reviewers_edit_quotes_no_more_of_an_upload_than_the_version_did(extractive_user):
    owner, probe = extractive_user, "Our insurer Brackwater covers spoiled cargo."
    asked = {"kind": "check", "search": False, "documents": [upload(owner)]}
    first = ask(owner, f"{SECRET} {INSURANCE}", **asked)
    second = edit(owner, first, {"claim": 2, "remove": True})
    share(owner, second, "reviewer", user=f"{owner.name}-colleague")

    as_colleague = {"headers": {"X-User-Id": f"{owner.name}-colleague"}}
    started = send(owner, second, {"claim": 1, "text": f"{SECRET} {probe}"}, **as_colleague)
    answer = owner.follow(started.json()["id"]).answer

    assert "6 million" not in json.dumps(answer)
    quoted = answer["claims"][0]
    assert (quoted["verdict"], quoted["evidence"][0]["page"]) == ("supported", 2)
    own = edit(owner, started.json(), {"claim": 2, "text": INSURANCE})
    assert own["answer"]["claims"][1]["verdict"] == "supported"
