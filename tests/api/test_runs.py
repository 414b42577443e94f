from urllib.parse import quote

import pytest

from tests.api.calls import QUESTION, ended, events, finish, problem, start, types
from tests.support.model import Gate, Reply


def test_a_stream_is_rejoined_at_any_seq(api):
    path = f"/v1/runs/{finish(api)['id']}/events"
    whole = events(api.get(path))
    assert events(api.get(path, params={"after": 3})) == whole[3:]
    assert events(api.get(path, params={"after": 1}, headers={"Last-Event-ID": "4"})) == whole[4:]
    assert events(api.get(path, params={"after": 9999})) == whole[-1:]
    assert types(events(api.get(path, params={"events": "answer"}))) == {"answer", "done"}


def test_lists_are_paged_newest_first_and_filtered(api):
    ids = [finish(api, query="Hello", thread_id=thread)["id"] for thread in "aab"]
    first = api.get("/v1/runs", params={"limit": 2}).json()
    second = api.get("/v1/runs", params={"limit": 2, "cursor": first["next"]}).json()
    assert [run["id"] for run in first["items"] + second["items"]] == ids[::-1]
    assert second["next"] is None
    assert len(api.get("/v1/runs", params={"thread_id": "a"}).json()["items"]) == 2
    assert api.get("/v1/runs", params={"status": "failed"}).json() == {"items": [], "next": None}
    assert [thread["id"] for thread in api.get("/v1/threads").json()["items"]] == ["b", "a"]


def test_a_live_run_is_busy_then_cancelled_retried_and_rated(api, model, agent):
    gate = Gate()
    model.script("writer", [Reply(gate=gate), Reply()])
    run = start(api, thread_id="t")
    assert gate.reached.wait(30)
    second = {"query": QUESTION, "thread_id": "t", "if_busy": "reject"}
    problem(api.post("/v1/runs", json=second), 409, "thread_busy")
    assert api.post(f"/v1/runs/{run['id']}/cancel").json()["status"] == "cancelled"
    assert any("run.cancel" in line and run["id"] in line for line in agent.output.splitlines())

    retry = api.post(f"/v1/runs/{run['id']}/retry")
    assert (retry.status_code, retry.json()["retry_of"]) == (202, run["id"])
    assert ended(api, retry.json())["status"] == "succeeded"
    rated = api.post(f"/v1/runs/{retry.json()['id']}/feedback", json={"rating": "up"})
    assert rated.json()["feedback"] == {"rating": "up", "comment": None}


def test_a_brief_is_edited_steered_and_revised(api, model):
    gate = Gate()
    model.script("writer", [Reply(gate=gate), Reply()])
    brief = finish(api, kind="brief")
    path = f"/v1/runs/{brief['id']}"
    plan = ["Why did the port close?", "How many ships wait at the port?"]
    assert api.post(f"{path}/approve", json={"questions": plan}).status_code == 200
    assert api.post(f"{path}/approve").status_code == 200
    assert api.post(f"{path}/steer", json={"message": "Focus on ships."}).status_code == 200
    gate.release()
    assert ended(api, brief)["plan"] == plan

    late = api.post(f"{path}/steer", json={"message": "Focus on prices."})
    assert "revise" in problem(late, 409, "wrong_state")
    revision = api.post(f"{path}/revise", json={"message": "Make it shorter."})
    assert (revision.status_code, revision.json()["revision_of"]) == (202, brief["id"])
    assert ended(api, revision.json())["answer"]["version"] == 2


@pytest.mark.parametrize("thread", ["a/b", "export", "a/export", "50%2F é港?#&", "x\ny"])
def test_any_thread_id_can_be_read_exported_and_deleted(api, thread):
    finish(api, query="Hello", thread_id=thread)
    path = f"/v1/threads/{quote(thread, safe='')}"
    found = api.get(path).json()
    assert (found["id"], [m["role"] for m in found["messages"]]) == (thread, ["user", "assistant"])
    assert "Hello" in api.get(f"{path}/export").text
    assert api.delete(path).status_code == 204
    problem(api.get(path), 404, "not_found")
    problem(api.get(f"{path}/export"), 404, "not_found")


def test_a_slash_that_a_gateway_decoded_still_finds_the_thread(api):
    finish(api, query="Hello", thread_id="a/b")
    assert api.get("/v1/threads/a/b").json()["id"] == "a/b"
    assert "Hello" in api.get("/v1/threads/a/b/export").text
    problem(api.delete("/v1/threads/a/b/export"), 405, "method_not_allowed")


def test_deleting_oneself_leaves_nothing_to_list(api):
    finish(api, query="Hello")
    assert api.delete("/v1/me").status_code == 204
    assert api.get("/v1/runs").json()["items"] == api.get("/v1/threads").json()["items"] == []


def test_an_export_is_a_download_that_can_run_nothing(api):
    path = f"/v1/runs/{finish(api)['id']}/export"
    light, dark = (api.get(path, params={"format": "html", "theme": t}) for t in ("light", "dark"))
    assert light.headers["content-type"].startswith("text/html")
    assert light.headers["content-disposition"].startswith('attachment; filename="')
    assert light.headers["content-security-policy"].startswith("default-src 'none'")
    assert light.headers["x-content-type-options"] == "nosniff"
    assert "Port Veldra" in light.text
    assert light.text != dark.text
    assert "pdf" in problem(api.get(path, params={"format": "mp4"}), 422, "invalid_request")


def test_a_thread_is_exported_oldest_turn_first(api):
    for query in ("Hello", "Thanks"):
        finish(api, query=query, thread_id="t")
    text = api.get("/v1/threads/t/export", params={"format": "txt"}).text
    assert text.index("Hello") < text.index("Thanks")


def test_sentences_are_checked_against_the_sources_given(api):
    claims = ["The port closed for 12 days.", "The port closed for 19 days."]
    response = api.post("/v1/checks", json={"claims": claims, "sources": [{"text": claims[0]}]})
    verdicts = [claim["verdict"] for claim in response.json()["claims"]]
    assert verdicts == ["supported", "unsupported"]


@pytest.mark.parametrize("field", ["claims", "text"])
def test_a_plain_string_is_checked_sentence_by_sentence(api, field):
    fact = "The port closed for 12 days."
    body = {field: f"{fact} The port closed for 19 days.", "sources": [{"text": fact}]}
    claims = api.post("/v1/checks", json=body).json()["claims"]
    assert [claim["verdict"] for claim in claims] == ["supported", "unsupported"]
    both = api.post("/v1/checks", json=body | {"claims": fact, "text": fact})
    assert "either" in problem(both, 422, "invalid_request")
