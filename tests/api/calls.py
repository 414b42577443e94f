"""Small steps that the tests of every door take."""

import json

import openai
from pydantic import BaseModel

QUESTION = "What happened at the port today?"


class Closure(BaseModel):
    port: str
    ships: int | None


def sdk(http):
    headers = {name: value for name, value in http.headers.items() if name.startswith("x-")}
    return openai.OpenAI(base_url=f"{http.base_url}/v1", api_key="-", default_headers=headers)


def only_run(api):
    [run] = api.get("/v1/runs").json()["items"]
    return run


def events(response):
    assert response.status_code == 200, response.read()
    return [json.loads(line) for line in response.iter_lines() if line.strip()]


def types(found):
    return {event["type"] for event in found}


def problem(response, status, code):
    """The message of a well-formed problem."""
    body = response.json()
    assert (response.status_code, body["status"], body["code"]) == (status, status, code), body
    assert response.headers["content-type"] == "application/problem+json"
    assert body["request_id"] == response.headers["x-request-id"]
    return body["detail"]


def start(api, **fields):
    response = api.post("/v1/runs", json={"query": QUESTION, "reply": "background", **fields})
    assert response.status_code == 202, response.text
    return response.json()


def finish(api, **fields):
    response = api.post("/v1/runs", json={"query": QUESTION, "reply": "wait", **fields})
    assert response.status_code == 200, response.text
    return response.json()


def ended(api, run):
    events(api.get(f"/v1/runs/{run['id']}/events"))
    return api.get(f"/v1/runs/{run['id']}").json()
