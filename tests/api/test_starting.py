import json

import pytest

from tests.api.calls import QUESTION, ended, events, finish, problem, start, types
from tests.support.model import Gate, Reply


@pytest.mark.parametrize("path", ["/news-agent-async/", "/news-agent-async"])
def test_the_original_route_sends_nodes_with_the_answer_last(anonymous, path):
    response = anonymous.post(path, json={"user_id": 7, "thread_id": 1, "query": QUESTION})
    found = events(response)
    assert response.headers["content-type"] == "application/x-ndjson"
    assert types(found) == {"node", "done"}
    assert found[-1] == {"type": "done", "status": "succeeded"}
    assert found[-2]["node_name"] == "llm_node"
    run = anonymous.get(f"/v1/runs/{response.headers['x-run-id']}", headers={"X-User-Id": "7"})
    assert found[-2]["node_output"] == run.json()["answer"]["text"]


def test_the_original_route_adds_the_events_asked_for(api):
    body = {"thread_id": "t", "query": QUESTION, "events": ["token"]}
    assert types(events(api.post("/news-agent-async/", json=body))) == {"node", "token", "done"}


def test_the_original_route_needs_a_thread(api):
    response = api.post("/news-agent-async/", json={"query": QUESTION})
    assert "thread_id" in problem(response, 422, "invalid_request")


def test_a_failed_run_ends_its_stream_with_the_error(api, web):
    web.fail_searches(400)
    found = events(api.post("/v1/runs", json={"query": QUESTION, "events": ["token"]}))
    assert [event["type"] for event in found] == ["error", "done"]
    assert (found[0]["code"], found[1]["status"]) == ("search_unavailable", "failed")


def test_v1_streams_every_event_in_order_and_unbuffered(api):
    response = api.post("/v1/runs", json={"query": QUESTION})
    *stored, done = events(response)
    assert [event["seq"] for event in stored] == list(range(1, len(stored) + 1))
    assert {event["run_id"] for event in stored} == {response.headers["x-run-id"]}
    assert types(stored) >= {"run", "node", "source", "token", "claim", "answer"}
    assert (stored[0]["type"], done["type"]) == ("run", "done")
    assert response.headers["x-accel-buffering"] == "no"
    assert response.headers["cache-control"] == "no-cache, no-transform"


def test_sse_has_the_same_events_with_seq_as_the_id(api):
    sse = {"Accept": "text/event-stream"}
    response = api.post("/v1/runs", json={"query": QUESTION}, headers=sse)
    blocks = [block for block in response.text.split("\n\n") if block and block[0] != ":"]
    sent = [dict(line.split(": ", 1) for line in block.split("\n")) for block in blocks]
    replay = events(api.get(f"/v1/runs/{response.headers['x-run-id']}/events"))
    assert response.headers["content-type"].startswith("text/event-stream")
    assert [json.loads(fields["data"]) for fields in sent] == replay
    assert [fields["event"] for fields in sent] == [event["type"] for event in replay]
    assert [fields.get("id") for fields in sent] == [*map(str, range(1, len(sent))), None]


@pytest.mark.parametrize(
    ("accept", "filler"), [("*/*", "\n  "), ("text/event-stream", "\n: keep-alive\n\n")]
)
def test_silence_is_filled_and_hanging_up_leaves_the_run_going(gateway, model, accept, filler):
    gate = Gate()
    model.script("writer", Reply(gate=gate))
    request = {"json": {"query": QUESTION}, "headers": {"Accept": accept}}
    with gateway.stream("POST", "/v1/runs", **request) as response:
        received = ""
        for text in response.iter_text():
            if filler in (received := received + text):
                break
    assert filler in received
    assert gate.reached.wait(30)
    gate.release()
    assert ended(gateway, {"id": response.headers["x-run-id"]})["status"] == "succeeded"


def test_a_long_wait_is_led_by_spaces_and_is_still_json(gateway, model):
    gate = Gate()
    model.script("writer", Reply(gate=gate))
    with gateway.stream("POST", "/v1/runs", json={"query": QUESTION, "reply": "wait"}) as response:
        gate.release()
        body = response.read()
    assert body.startswith(b" ")
    assert json.loads(body)["status"] == "succeeded"


def test_waiting_for_a_run_that_is_erased_ends_as_cancelled(gateway, model):
    model.script("writer", Reply(gate=Gate()))
    with gateway.stream("POST", "/v1/runs", json={"query": QUESTION, "reply": "wait"}) as response:
        gateway.delete("/v1/me")
        assert json.loads(response.read())["status"] == "cancelled"


def test_a_background_run_says_where_to_find_it(api):
    response = api.post("/v1/runs", json={"query": QUESTION, "reply": "background"})
    assert response.status_code == 202
    assert api.get(response.headers["location"]).json()["id"] == response.headers["x-run-id"]
    assert ended(api, response.json())["status"] == "succeeded"


def test_an_idempotency_key_gives_the_same_run_for_the_same_body_only(api):
    api.headers["Idempotency-Key"] = "order-1"
    assert start(api)["id"] == finish(api)["id"]
    problem(api.post("/v1/runs", json={"query": "Another question?"}), 422, "invalid_request")


def test_a_brief_waits_for_approval_by_default_only_on_v1(api):
    assert finish(api, kind="brief")["status"] == "waiting"
    body = {"thread_id": "t", "query": QUESTION, "kind": "brief"}
    assert events(api.post("/news-agent-async/", json=body))[-1]["status"] == "succeeded"


def test_unicode_line_separators_do_not_split_an_event(api):
    thread = "a\u2028b\x85c"
    found = events(api.post("/v1/runs", json={"query": "Hello", "thread_id": thread}))
    assert found[0]["thread_id"] == thread
