import pytest

from tests.api.calls import QUESTION, finish, problem


def test_a_user_must_be_named_and_only_one(api, anonymous):
    assert "X-User-Id" in problem(anonymous.get("/v1/runs"), 401, "unauthenticated")
    problem(anonymous.post("/v1/runs", json={"query": QUESTION}), 401, "unauthenticated")
    problem(api.post("/v1/runs", json={"query": QUESTION, "user_id": "other"}), 403, "forbidden")
    twice = [("X-User-Id", "forged"), ("X-User-Id", "real")]
    problem(anonymous.get("/v1/runs", headers=twice), 403, "forbidden")


def test_another_users_run_and_thread_do_not_exist(api, anonymous):
    run = f"/v1/runs/{finish(api, query='Hello', thread_id='t')['id']}"
    anonymous.headers["X-User-Id"] = "someone-else"
    for path in (run, f"{run}/events", f"{run}/export", "/v1/threads/t", "/v1/threads/t/export"):
        problem(anonymous.get(path), 404, "not_found")
    for action in ("cancel", "retry", "approve", "steer", "revise", "feedback"):
        response = anonymous.post(f"{run}/{action}", json={"message": "Hi", "rating": "up"})
        problem(response, 404, "not_found")
    problem(anonymous.delete("/v1/threads/t"), 404, "not_found")
    assert api.get("/v1/threads/t").status_code == 200


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_user_outside_ascii_is_the_same_in_the_body_and_the_header(anonymous, encoding):
    run = finish(anonymous, query="Hello", user_id="équipe/1")
    headers = {"X-User-Id": "équipe/1".encode(encoding)}
    assert anonymous.get(f"/v1/runs/{run['id']}", headers=headers).status_code == 200


def test_on_loopback_only_local_host_names_are_served(api):
    for host in ("localhost:1", "LOCALHOST", "[::1]:8080", "127.0.0.1"):
        assert api.get("/v1/runs", headers={"Host": host}).status_code == 200
    for host in ("rebound.example", "localhost.rebound.example", "127.0.0.1.example", "["):
        response = api.get("/v1/runs", headers={"Host": host})
        assert "NEWS_AGENT_GATEWAY_SECRET" in problem(response, 403, "forbidden")


def test_only_a_listed_origin_gets_cors_headers_on_errors_too(gateway):
    listed = {"Origin": "https://app.example"}
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "x-user-id",
    }
    assert gateway.options("/v1/runs", headers=listed | asking).status_code == 200
    refused = gateway.post("/v1/runs", content="{", headers=listed)
    assert refused.headers["access-control-allow-origin"] == "https://app.example"
    assert "X-Run-Id" in refused.headers["access-control-expose-headers"]
    other = {"Origin": "https://other.example"}
    assert "access-control-allow-origin" not in gateway.get("/v1/runs", headers=other).headers


def test_by_default_no_origin_is_allowed(api):
    page = {"Origin": "https://app.example"}
    assert "access-control-allow-origin" not in api.get("/v1/runs", headers=page).headers
    problem(api.post("/mcp", json={}, headers=page), 403, "forbidden")


def test_behind_a_gateway_its_secret_is_needed_except_by_the_probes(gateway):
    assert gateway.get("/v1/runs").status_code == 200
    for wrong in (b"", b"wrong", b"\xff"):
        headers = {"X-Gateway-Secret": wrong}
        for path in ("/v1/runs", "/openapi.json", "/no-such-route"):
            problem(gateway.get(path, headers=headers), 401, "unauthenticated")
        assert gateway.get("/v1/models", headers=headers).status_code == 401
        for path in ("/healthz", "/readyz"):
            assert gateway.get(path, headers=headers).json() == {"status": "ok"}


def test_behind_a_gateway_a_body_cannot_name_the_user(gateway):
    del gateway.headers["X-User-Id"]
    response = gateway.post("/v1/runs", json={"query": QUESTION, "user_id": "u1"})
    problem(response, 401, "unauthenticated")
    chat = {"messages": [{"role": "user", "content": QUESTION}], "user": "u1"}
    assert gateway.post("/v1/chat/completions", json=chat).status_code == 401
