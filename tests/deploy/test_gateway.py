"""The gateway's own rules, in front of servers that only note what reaches them."""

import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from tests.deploy.exchanges import port_of, refusal, send
from tests.support.gateway import SECRET, Gateway
from tests.support.processes import free_port, wait_until
from tests.support.web import Reply

pytestmark = pytest.mark.usefixtures("nginx")

KEY, OTHER_KEY = "Key.of+the/analyst=1", "key-of-the-editor-22"
KEYS = {"analyst": KEY, "rédaction: desk@example.org": OTHER_KEY}
AUTH = {"Authorization": f"Bearer {KEY}"}
ORIGIN = "https://app.example.org"


@pytest.fixture(scope="module")
def gateway(nginx, shared_replica):
    settings = {
        "NEWS_AGENT_CORS_ORIGINS": f" {ORIGIN}/ , http://localhost:3000",
        "NEWS_AGENT_MAX_BODY_BYTES": 500_000,
        "NEWS_GATEWAY_GROUPS": "analyst:markets, Analyst:board, analyst: rédaction",
        "NEWS_AGENT_PUBLIC_URL": "https://example.org/news/",
    }
    with Gateway([port_of(shared_replica)], KEYS, **settings) as gateway:
        yield gateway.ready()


@pytest.fixture
def start_gateway():
    with ExitStack() as stack:
        yield lambda ports, keys=KEYS, **env: stack.enter_context(Gateway(ports, keys, **env))


@pytest.mark.parametrize(
    ("headers", "user"),
    [
        (AUTH, "analyst"),
        ({"Authorization": f"bearer  {KEY}"}, "analyst"),
        ({"X-API-Key": OTHER_KEY}, "rédaction: desk@example.org"),
    ],
)
def test_the_key_decides_the_user_whatever_the_client_claims(gateway, replica, headers, user):
    forged = {"X-User-Id": "victim", "x-user-id": "victim", "X_User_Id": "victim"}
    forged |= {"X-User-Groups": "victims", "Cookie": "session=victim"}
    send(gateway, "GET", "/v1/threads", headers | forged | {"X-Gateway-Secret": "guess"})
    [request] = replica.requests
    assert request.headers.get_all("X-User-Id") == [user.encode().decode("latin-1")]
    groups = ["markets,rédaction".encode().decode("latin-1")] if user == "analyst" else None
    assert request.headers.get_all("X-User-Groups") == groups
    assert request.headers.get_all("X-Gateway-Secret") == [SECRET]
    assert not any(text in str(request.headers) for text in ("victim", KEY, OTHER_KEY))


@pytest.mark.parametrize(
    "key", ["", KEY.lower(), KEY[:-1], KEY + "1", KEY.replace(".", "x"), "default", SECRET]
)
def test_only_the_exact_key_is_let_in(gateway, replica, key):
    headers = {"Authorization": f"Bearer {key}", "X-User-Id": "analyst", "Origin": ORIGIN}
    reply = send(gateway, "POST", "/v1/runs", headers, "{}")
    assert refusal(reply) == (401, "unauthenticated")
    assert reply.headers["www-authenticate"] == "Bearer"
    assert reply.headers["access-control-allow-origin"] == ORIGIN
    assert not replica.requests


@pytest.mark.parametrize(
    "target",
    [
        *("/metrics", "/metrics/", "//metrics", "/%6Detrics?a=1", "/METRICS"),
        *("/admin/../metrics", "/desk/../metrics", "/news/metrics", "/news/news/metrics"),
    ],
)
def test_metrics_are_hidden_however_the_path_is_spelled(gateway, replica, target):
    assert refusal(send(gateway, "GET", target, AUTH)) == (404, "not_found")
    assert not replica.requests


@pytest.mark.parametrize(
    "target",
    [
        *("/readyz", "/v1/feeds/x", "/admin/status", "/admin/../v1/runs"),
        *("/", "/desk/app.js", "/desk/../v1/runs", "/docs", "/docs/ui.css", "/openapi.json"),
        "/.well-known/oauth-protected-resource/mcp",
    ],
)
def test_routes_that_need_no_key_get_no_user(gateway, replica, target):
    send(gateway, "GET", target, {"X-User-Id": "victim", "Authorization": "Bearer admin-token"})
    [request] = replica.requests
    assert "X-User-Id" not in request.headers
    assert ("Authorization" in request.headers) == target.startswith("/admin/")


@pytest.mark.parametrize("target", ["/v1/me", "/v1/documents", "/desktop", "/news/v1/me", "/mcp"])
def test_every_other_route_needs_a_key(gateway, replica, target):
    assert refusal(send(gateway, "GET", target)) == (401, "unauthenticated")
    assert not replica.requests


def test_the_bare_prefix_leads_to_the_desk(gateway):
    assert send(gateway, "GET", "/news").headers["location"] == "/news/"


@pytest.mark.parametrize("prefix", ["", "/news"])
def test_the_path_and_host_arrive_as_they_were_sent(gateway, replica, prefix):
    target = "/v1/threads/a%2Fb%2F%2F%2E%2E%20c"
    send(gateway, "GET", prefix + target, AUTH | {"Host": "news.example.org:8443"})
    [request] = replica.requests
    assert (request.path, request.headers["Host"]) == (target, "news.example.org:8443")


def test_a_replicas_own_error_is_passed_on_untouched(gateway, replica):
    replica.route("/v1/runs", Reply({"code": "theirs"}, 429, {"Retry-After": 7}))
    reply = send(gateway, "POST", "/v1/runs", AUTH, "{}")
    assert (reply.json(), reply.headers["retry-after"]) == ({"code": "theirs"}, "7")


def test_a_body_is_let_through_up_to_the_limit(gateway, replica):
    send(gateway, "POST", "/v1/runs", AUTH, b"x" * 500_000)
    reply = send(gateway, "POST", "/v1/runs", AUTH, b"x" * 500_001)
    assert refusal(reply) == (413, "limit_exceeded")
    assert "NEWS_AGENT_MAX_BODY_BYTES" in reply.json()["detail"]
    assert [len(request.body) for request in replica.requests] == [500_000]


def test_a_document_may_be_larger_than_other_bodies(gateway, replica):
    size = 20 * 2**20 + 1000
    send(gateway, "POST", "/news/v1/documents", AUTH, b"x" * size)
    reply = send(gateway, "POST", "/v1/documents", AUTH | {"Content-Length": str(2 * size)})
    assert refusal(reply) == (413, "limit_exceeded")
    assert "NEWS_AGENT_MAX_DOCUMENT_BYTES" in reply.json()["detail"]
    assert [len(request.body) for request in replica.requests] == [size]


@pytest.mark.parametrize(
    ("balancers", "trusted"), [("127.0.0.0/8, ::1", True), ("10.0.0.1", False)]
)
def test_only_a_trusted_balancer_is_believed(start_gateway, replica, balancers, trusted):
    gateway = start_gateway([port_of(replica)], NEWS_GATEWAY_BALANCERS=balancers).ready()
    told = {"X-Request-Id": "lb-1", "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.7"}
    replies = [send(gateway, "POST", "/v1/runs", AUTH | told, "{}") for _ in range(2)]
    first, second = (request.headers for request in replica.requests)
    assert [first[name] == value for name, value in told.items()] == [trusted] * 3
    assert replies[0].headers["x-request-id"] == first["X-Request-Id"]
    assert first["Idempotency-Key"] != second["Idempotency-Key"]
    assert refusal(send(gateway, "GET", "/v1/runs", {"X-Request-Id": 'a"b'}))[0] == 401


def test_keys_and_the_secret_change_while_a_request_is_open(start_gateway, replica, tmp_path):
    keys, secret = tmp_path / "keys", tmp_path / "secret"
    keys.write_text(f"\ufeff# Who may ask\r\n\r\nanalyst:{KEY} # until May\r\n")
    secret.write_text(f"{SECRET}\n")
    files = {"NEWS_GATEWAY_KEYS_FILE": keys, "NEWS_GATEWAY_SECRET_FILE": secret}
    gateway = start_gateway([port_of(replica)], **files).ready()
    reloaded = threading.Event()
    replica.route("/v1/runs", Reply(b"whole" for _ in [1] if reloaded.wait(30)))
    replica.route("/v1/me", Reply({}))
    with ThreadPoolExecutor() as pool:
        stream = pool.submit(send, gateway, "POST", "/v1/runs", AUTH, "{}")
        wait_until(lambda: replica.requests)
        keys.write_text("analyst:short")
        assert "NEWS_GATEWAY_KEYS" in gateway.reload().stderr
        assert send(gateway, "GET", "/v1/me", AUTH).is_success
        keys.write_text(f"analyst:{OTHER_KEY}")
        secret.write_text("the-next-gateway-secret")
        assert gateway.reload().returncode == 0
        wait_until(lambda: send(gateway, "GET", "/v1/me", AUTH).status_code == 401)
        reloaded.set()
        assert stream.result().text == "whole"
    wait_until(lambda: send(gateway, "GET", "/v1/me", {"X-API-Key": OTHER_KEY}).is_success)
    assert replica.requests[-1].headers["X-Gateway-Secret"] == "the-next-gateway-secret"


@pytest.mark.parametrize(
    ("method", "target", "headers", "expected"),
    [
        ("GET", "/v1/threads/%00", {}, (400, "invalid_request")),
        ("GET", "/v1/runs", {"Cookie": "x" * 33_000}, (400, "invalid_request")),
        ("GET", "/" + "x" * 33_000, {}, (414, "limit_exceeded")),
        ("TRACE", "/v1/runs", {}, (405, "method_not_allowed")),
        ("GET", "/.refusal", {}, (404, "not_found")),
    ],
    ids=["NUL", "long header", "long URL", "TRACE", "internal path"],
)
def test_malformed_requests_get_problems(gateway, method, target, headers, expected):
    assert refusal(send(gateway, method, target, AUTH | headers)) == expected


def test_only_configured_origins_pass_a_preflight(gateway, replica):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-any"}
    reply = send(gateway, "OPTIONS", "/v1/runs", asked | {"Origin": ORIGIN})
    assert reply.status_code == 204
    allowed = [reply.headers[f"access-control-allow-{x}"] for x in ("origin", "methods", "headers")]
    assert allowed == [ORIGIN, "POST", "x-any"]
    for origin in (f"{ORIGIN}.example.com", "https://appxexample.org", "null"):
        reply = send(gateway, "OPTIONS", "/v1/runs", asked | {"Origin": origin})
        assert refusal(reply) == (403, "forbidden")
        assert "access-control-allow-origin" not in reply.headers
    assert not replica.requests


def test_one_users_flood_is_refused_and_costs_the_others_nothing(start_gateway, replica):
    replica.route("/v1/runs", Reply({}))
    gateway = start_gateway([port_of(replica)], NEWS_GATEWAY_RATE=1).ready()
    replies = [send(gateway, "GET", "/v1/runs", AUTH) for _ in range(60)]
    assert all(reply.is_success for reply in replies[:10])
    refused = next(reply for reply in replies if not reply.is_success)
    assert (refusal(refused), refused.headers["retry-after"]) == ((429, "limit_exceeded"), "1")
    assert send(gateway, "GET", "/v1/runs", {"X-API-Key": OTHER_KEY}).is_success


def test_logs_hold_no_key_and_no_feed_token(start_gateway):
    gateway = start_gateway([free_port()]).ready()
    for target in ("/v1/feeds/feed-token", "//v1/feeds/feed-token", "/v1/threads"):
        assert refusal(send(gateway, "GET", target, AUTH)) == (502, "service_unavailable")
    wait_until(lambda: '"path":"/v1/threads"' in gateway.output)
    lines = [json.loads(line) for line in gateway.output.splitlines() if line.startswith("{")]
    assert {line["user"] for line in lines} == {"analyst"}
    assert not any(secret in gateway.output for secret in ("feed-token", KEY, SECRET))


def test_a_dead_replica_is_passed_over(start_gateway, replica):
    replica.route("/v1/runs/1/revise", Reply({}))
    gateway = start_gateway([free_port(), port_of(replica)]).ready()
    assert all(send(gateway, "POST", "/v1/runs/1/revise", AUTH, "{}").is_success for _ in range(4))
    assert len(replica.requests) == 4


@pytest.mark.parametrize(
    ("target", "repeated"),
    [("/v1/runs", True), ("/v1/responses", True), ("/v1/runs/1/edits", False)],
)
def test_a_received_request_is_repeated_only_under_its_key(
    start_gateway, replica, target, repeated
):
    replica.route(target, Reply({}))
    with socket.create_server(("127.0.0.1", 0)) as dying, ThreadPoolExecutor() as pool:
        dying.settimeout(30)
        gateway = start_gateway([dying.getsockname()[1], port_of(replica)]).ready()
        reply = pool.submit(send, gateway, "POST", target, AUTH, "{}")
        with dying.accept()[0] as connection:
            received = connection.recv(65536).decode()
        assert reply.result().status_code == (200 if repeated else 502)
    keys = [request.headers["Idempotency-Key"] for request in replica.requests]
    assert [f"Idempotency-Key: {key}\r\n" in received for key in keys] == [True] * repeated


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_it_serves_tls_with_the_operators_certificate(start_gateway, replica, tmp_path):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    gateway = start_gateway([port_of(replica)], NEWS_GATEWAY_TLS=os.fspath(tmp_path)).ready()
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    httpx.get(f"https://127.0.0.1:{gateway.port}/readyz", verify=trust, trust_env=False)
    assert replica.requests[0].headers["X-Forwarded-Proto"] == "https"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NEWS_GATEWAY_SECRET", ""),
        ("NEWS_GATEWAY_SECRET", 'long-enough-secret";\nreturn 200 "'),
        ("NEWS_GATEWAY_KEYS", " , "),
        ("NEWS_GATEWAY_KEYS", KEY),
        ("NEWS_GATEWAY_KEYS", "analyst:short"),
        ("NEWS_GATEWAY_KEYS", f"{KEY}:analyst"),
        ("NEWS_GATEWAY_KEYS", f"$http_x_user_id:{KEY}"),
        ("NEWS_GATEWAY_KEYS", f"analyst:{KEY},editor:{KEY}"),
        ("NEWS_GATEWAY_REPLICAS", "http://127.0.0.1"),
        ("NEWS_GATEWAY_KEYS_FILE", "/nowhere"),
        ("NEWS_GATEWAY_GROUPS", "editors"),
        ("NEWS_GATEWAY_BALANCERS", "balancer.example.org"),
        ("NEWS_GATEWAY_SIGN_IN", "http://sign-in"),
        ("NEWS_AGENT_PUBLIC_URL", "example.org/news"),
        ("NEWS_GATEWAY_RATE", "10/s"),
        ("NEWS_AGENT_CORS_ORIGINS", "https://app.example.org/page"),
    ],
)
def test_a_bad_setting_stops_the_start_and_is_named(start_gateway, name, value):
    gateway = start_gateway([free_port()], **{name: value})
    assert gateway.popen.wait(30) == 2
    assert name in gateway.output
    assert KEY not in gateway.output
