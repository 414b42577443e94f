"""Two real replicas behind the real gateway."""

import json
from contextlib import ExitStack

import httpx
import pytest

from tests.support import stories
from tests.support.agent import Agent, Log
from tests.support.gateway import SECRET, Gateway
from tests.support.model import Gate, Reply
from tests.support.postgres import shared_server
from tests.support.processes import wait_until

KEY = "the-key-of-the-analyst"
QUESTION = stories.STRIKE_QUESTION


@pytest.fixture(scope="module")
def stack(nginx, agent_settings):
    with ExitStack() as parts:
        settings = agent_settings | {
            "POSTGRES_CHECKPOINTER_URI": parts.enter_context(shared_server().database()),
            "NEWS_AGENT_GATEWAY_SECRET": SECRET,
            "NEWS_AGENT_SHUTDOWN_SECONDS": "100",
        }
        agents = [parts.enter_context(Agent(settings | {"OPENAI_API_KEY": n})) for n in "01"]
        ports = [agent.ready().port for agent in agents]
        gateway = parts.enter_context(Gateway(ports, {"analyst": KEY})).ready()
        headers = {"Authorization": f"Bearer {KEY}"}
        client = httpx.Client(base_url=gateway.url, headers=headers, timeout=60, trust_env=False)
        yield parts.enter_context(client), agents


@pytest.fixture
def client(stack, web, model):
    web.add(stories.strike())
    return stack[0]


def test_text_arrives_while_the_model_is_still_writing(client, model):
    gate = Gate()
    model.script("writer", Reply(chunks=[f"{stories.STRIKE_FACT} [1]. Talks ", gate, "go on."]))
    with client.stream("POST", "/v1/runs", json={"query": QUESTION, "thread_id": "a/b"}) as reply:
        events = (json.loads(line) for line in reply.iter_lines())
        assert next(event for event in events if event["type"] == "token")["text"]
        gate.release()
        assert Log(events).status == "succeeded"
    assert client.get("/v1/threads/a%2Fb").json()["id"] == "a/b"


def test_a_body_cannot_speak_for_another_user(client):
    body = {"user_id": "editor", "thread_id": "1", "query": QUESTION}
    reply = client.post("/news-agent-async/", json=body, headers={"X-User-Id": "editor"})
    assert (reply.status_code, reply.json()["code"]) == (403, "forbidden")


def test_a_feed_is_read_through_the_gateway_with_no_key(client):
    watch = client.post("/v1/watches", json={"query": QUESTION, "every": "1d"}).json()
    feed = httpx.get(watch["feed_url"], trust_env=False)
    assert (feed.status_code, "<feed" in feed.text) == (200, True)


def test_the_explorer_and_the_sign_in_metadata_need_no_key(client):
    metadata = "/.well-known/oauth-protected-resource/mcp"
    with httpx.Client(base_url=client.base_url, trust_env=False, timeout=60) as stranger:
        for path in ("/docs", "/docs/swagger-ui-bundle.js", "/openapi.json"):
            assert stranger.get(path).status_code == 200, path
        assert stranger.get(metadata).json()["resource"] == client.base_url.join("/mcp")


def test_every_door_passes_a_draining_replica_over_and_starts_one_run(stack, client, model):
    _, agents = stack
    client.delete("/v1/me")
    gate = Gate()
    model.script("writer", [Reply(gate=gate), None])
    client.post("/v1/runs", json={"query": QUESTION, "reply": "background"})
    assert gate.reached.wait(30)
    draining = agents[int(model.calls("writer")[0].headers["authorization"][-1])]
    draining.popen.terminate()
    wait_until(lambda: httpx.get(f"{draining.url}/readyz", trust_env=False).status_code == 503)
    call = {"name": "ask", "arguments": {"query": QUESTION}}
    doors = {
        "/v1/runs": {"query": QUESTION},
        "/news-agent-async/": {"query": QUESTION, "thread_id": "1"},
        "/v1/chat/completions": {
            "model": "news-agent",
            "messages": [{"role": "user", "content": QUESTION}],
        },
        "/v1/responses": {"model": "news-agent", "input": QUESTION},
        "/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
    }
    for path, body in doors.items():
        # A gateway of its own, which has not yet learnt to avoid the replica.
        ports = [draining.port, *(agent.port for agent in agents if agent is not draining)]
        with Gateway(ports, {"analyst": KEY}) as gateway:
            headers = {"Accept": "application/json, text/event-stream", "Idempotency-Key": path}
            for _ in range(2):
                reply = client.post(gateway.ready().url + path, json=body, headers=headers)
                assert "1,200 dockers" in reply.text, path
            wait_until(lambda: str(draining.port) in gateway.output, what="the refusal in the log")
    assert len(client.get("/v1/runs").json()["items"]) == 1 + len(doors)
