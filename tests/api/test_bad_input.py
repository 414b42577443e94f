import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from news_agent.api.bodies import MAX_DEPTH
from news_agent.contract.requests import RunRequest
from tests.api.calls import ended, finish, problem

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"query": "x",\n days: 1}', "line 2"),
        (b'{"query": "caf\xe9"}', "UTF-8"),
        ('{"query": "x"}'.encode("utf-16"), "UTF-8"),
        (b'{"query": "a\x00"}', "control character"),
        (b'{"query": "x", "days": NaN}', "NaN"),
        (b'{"query": "x", "days": %b}' % (b"9" * 5000), "digits"),
        (b"[" * 200_000, "nested"),
        (b"[" * (MAX_DEPTH + 1) + b"]" * (MAX_DEPTH + 1), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_json_is_refused_with_its_cause(api, body, cause):
    assert cause in problem(api.post("/v1/runs", content=body, headers=JSON), 400, "malformed_json")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"query": " \n"}, "query: must not be blank"),
        ({"query": "a\x00"}, "query: must not contain NUL"),
        ({"query": "a\ud800"}, "surrogates"),
        ({"language": "\ud800"}, "language: must not contain"),
        ({"metadata": {"\ud800": 1}}, "metadata"),
        ({"thread_id": ["t"]}, "thread_id"),
        ({"depth": "deep"}, "'auto', 'basic' or 'advanced'"),
        ({"days": 10**400}, "days"),
        ({"timezone": "../etc"}, "IANA"),
        ({"events": ["tokens"] * 5000}, "events.0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_field_is_named_and_nothing_is_stored(api, fields, message):
    response = api.post("/v1/runs", content=json.dumps({"query": "Hi"} | fields), headers=JSON)
    assert message in problem(response, 422, "invalid_request")
    assert response.json()["errors"][0]["field"].startswith(next(iter(fields)))
    assert len(response.content) < 10_000
    assert api.get("/v1/threads").json()["items"] == []


@pytest.mark.parametrize("field", ["include_domains", "exclude_domains"])
@pytest.mark.parametrize("entry", ["BBC News", "bbc.com,cnn.com"])
def test_every_door_refuses_an_entry_that_is_not_one_domain(api, field, entry):
    cause = f"{field}.1: {entry!r} is not one domain"
    body = {"query": "Hi", "thread_id": "t", "every": "1d", field: ["bbc.com", entry]}
    for path in ("/v1/runs", "/news-agent-async/", "/v1/watches"):
        assert cause in problem(api.post(path, json=body), 422, "invalid_request")
    chat = body | {"messages": [{"role": "user", "content": "Hi"}]}
    assert cause in api.post("/v1/chat/completions", json=chat).json()["error"]["message"]


@pytest.mark.parametrize("body", [b"", b"[]", b"null", b'"text"'])
def test_a_body_that_is_no_object_is_refused(api, body):
    assert "body" in problem(
        api.post("/v1/runs", content=body, headers=JSON), 422, "invalid_request"
    )


def test_a_byte_order_mark_and_a_charset_are_accepted(api):
    body = '\ufeff{"query": "Hello", "reply": "wait"}'.encode()
    headers = {"Content-Type": "Application/JSON; charset=UTF-8"}
    assert api.post("/v1/runs", content=body, headers=headers).json()["status"] == "succeeded"


def test_the_deepest_body_that_is_accepted_can_be_read_back(api):
    metadata = {"big": 10**30}
    for _ in range(MAX_DEPTH - 2):
        metadata = {"in": metadata}
    run = finish(api, query="Hello", metadata=metadata)
    assert (run["status"], run["metadata"]) == ("succeeded", metadata)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Content-Type": "text/plain"},
        {"Content-Type": "text/plain; application/json"},
        {"Content-Type": "application/x-www-form-urlencoded"},
        JSON | {"Content-Encoding": "gzip"},
    ],
)
def test_only_json_is_taken(api, headers):
    response = api.post("/v1/runs", content=b'{"query": "Hello"}', headers=headers)
    assert "Content-" in problem(response, 415, "unsupported_media_type")


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused_by_the_settings_name(api, chunked):
    body = b" " * 1_048_577
    response = api.post("/v1/runs", content=iter([body]) if chunked else body, headers=JSON)
    assert "NEWS_AGENT_MAX_BODY_BYTES" in problem(response, 413, "limit_exceeded")


def test_oversized_queries_and_ids_are_refused_by_the_settings_name(api):
    response = api.post("/v1/runs", json={"query": "x" * 100_001})
    assert "NEWS_AGENT_MAX_QUERY_CHARS" in problem(response, 422, "limit_exceeded")
    response = api.get("/v1/runs", headers={"X-User-Id": "u" * 201})
    assert "NEWS_AGENT_MAX_ID_CHARS" in problem(response, 422, "limit_exceeded")


def test_unknown_routes_and_methods_are_problems_too(api):
    problem(api.get("/no-such-route"), 404, "not_found")
    response = api.put("/v1/runs")
    problem(response, 405, "method_not_allowed")
    assert response.headers["allow"] == "GET, POST"
    problem(api.get("/mcp"), 405, "method_not_allowed")


@pytest.mark.parametrize("junk", ["%00", "%ED%A0%80", "%FF", "%", "-1", "9" * 5000, "W10", "e30="])
def test_junk_in_a_path_or_query_is_never_a_server_error(api, junk):
    for path in ("/v1/runs/{}", "/v1/runs/{}/events", "/v1/threads/{}", "/v1/threads/{}/export"):
        assert api.get(path.format(junk)).status_code in (404, 422)
    for path in ("/v1/runs?cursor={}", "/v1/threads?cursor={}", "/v1/runs?limit={}"):
        problem(api.get(path.format(junk)), 422, "invalid_request")
    assert api.get(f"/v1/runs?thread_id={junk}").status_code in (200, 422)


def test_a_request_id_is_kept_only_if_it_is_safe_to_log(api):
    assert api.get("/healthz", headers={"X-Request-Id": "r-1"}).headers["x-request-id"] == "r-1"
    unsafe = api.get("/healthz", headers={"X-Request-Id": b'"\xff'})
    assert unsafe.headers["x-request-id"].isalnum()


_ANY_TEXT = st.text(st.characters(codec=None, exclude_categories=()), max_size=8)
_ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | _ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_ANY_TEXT, inner, max_size=3),
    max_leaves=4,
)
# A random webhook would be looked up in the DNS.
_FIELDS = sorted(RunRequest.model_fields.keys() - {"query", "reply", "webhook"})


@settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
@given(field=st.sampled_from(_FIELDS), value=_ANY_JSON)
def test_any_value_of_any_field_is_refused_or_runs_to_its_end(api, field, value):
    body = json.dumps({"query": "Hello", "reply": "background", "search": False, field: value})
    response = api.post("/v1/runs", content=body, headers=JSON)
    assert response.status_code in (202, 400, 403, 422)
    if response.is_success:
        assert ended(api, response.json())["status"] == "succeeded"
