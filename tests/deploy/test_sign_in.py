"""Sign-in over TLS with the real nginx and oauth2-proxy, and a mock provider."""

import ssl
import uuid
from contextlib import ExitStack
from dataclasses import dataclass

import httpx
import pytest
import trustme

from tests.deploy.exchanges import port_of, refusal, send
from tests.support.gateway import SYSTEM_PATH, TOOLS_PATH, Gateway
from tests.support.processes import free_port
from tests.support.sign_in import Provider, SignIn
from tests.support.web import Reply

KEY = "the-key-of-the-analyst"
USER = "editor@example.org"
ELSEWHERE = "https://other.example.org"


@dataclass
class Site:
    url: str
    provider: Provider
    sign_in: SignIn
    trust: ssl.SSLContext

    def browser(self):
        return httpx.Client(base_url=self.url, verify=self.trust, trust_env=False, timeout=30)

    def enter(self, browser, email, **claims):
        """Follow a refusal to the provider, sign in there, and return the last reply."""
        refused = browser.get("/v1/me")
        to_provider = browser.get(refused.url.join(refused.json()["sign_in"])).headers["location"]
        back = self.provider.authorize(to_provider, self.provider.add_user(email, **claims))
        return browser.get(back, follow_redirects=True)

    def bearer(self, email, **options):
        token = self.provider.token(self.provider.add_user(email, groups=["desk"]), **options)
        return {"Authorization": f"Bearer {token}"}


@pytest.fixture(scope="module")
def provider(tools):
    with Provider() as provider:
        yield provider.ready()


@pytest.fixture(
    scope="module",
    params=[(SYSTEM_PATH, ""), (TOOLS_PATH, "/news")],
    ids=["the system's nginx", "the stack's nginx, under a prefix"],
)
def site(request, nginx, provider, shared_replica, tmp_path_factory):
    path, prefix = request.param
    tls, authority, trust = (
        tmp_path_factory.mktemp("tls"),
        trustme.CA(),
        ssl.create_default_context(),
    )
    authority.configure_trust(trust)
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tls / "fullchain.pem")
    certificate.private_key_pem.write_to_path(tls / "privkey.pem")
    port = free_port()
    url = f"https://127.0.0.1:{port}{prefix}"
    with ExitStack() as parts:
        sign_in = parts.enter_context(SignIn(provider, url)).ready()
        settings = {
            "PATH": path,
            "NEWS_GATEWAY_TLS": tls,
            "NEWS_GATEWAY_SIGN_IN": sign_in.address,
            "NEWS_AGENT_PUBLIC_URL": url,
            "NEWS_AGENT_CORS_ORIGINS": ELSEWHERE,
        }
        gateway = Gateway([port_of(shared_replica)], {"analyst": KEY}, port, **settings)
        parts.enter_context(gateway).ready()
        yield Site(url, provider, sign_in, trust)


@pytest.fixture
def stranger(site, replica):
    replica.route("/", Reply("The desk"))
    replica.route("/v1/runs", Reply({}))
    with site.browser() as browser:
        yield browser


@pytest.fixture
def editor(site, stranger, replica):
    assert site.enter(stranger, USER, groups=["desk", "night shift"]).text == "The desk"
    replica.requests.clear()
    return stranger


def identities(replica):
    return [(r.headers["X-User-Id"], r.headers["X-User-Groups"]) for r in replica.requests]


def test_the_provider_decides_the_user_and_groups_whatever_the_client_claims(editor, replica):
    names = ("X-User-Id", "X-User-Groups", "X-Auth-Request-Email", "X-Auth-Request-Groups")
    editor.post("/v1/runs", json={"query": "q"}, headers=dict.fromkeys(names, "victim"))
    assert identities(replica) == [(USER, "desk,night shift")]
    [request] = replica.requests
    assert (request.json, request.headers["Cookie"]) == ({"query": "q"}, None)
    [cookie] = editor.cookies.jar
    assert cookie.secure
    assert cookie.has_nonstandard_attr("HttpOnly")
    assert cookie.get_nonstandard_attr("SameSite") == "Lax"


def test_programs_send_a_token_or_a_key(site, stranger, replica):
    for proof in (site.bearer(USER), {"Authorization": f"Bearer {KEY}"}):
        stranger.post("/v1/runs", headers=proof | {"X-User-Groups": "board", "Origin": ELSEWHERE})
    assert identities(replica) == [(USER, "desk"), ("analyst", None)]
    assert not any("Authorization" in request.headers for request in replica.requests)


def test_a_bad_token_or_key_is_refused_even_beside_a_good_cookie(site, editor, replica):
    mine, theirs = (site.bearer(user)["Authorization"] for user in (USER, "chief@example.org"))
    for headers in (
        site.bearer(USER, client="another-program"),
        site.bearer("outsider@example.com"),
        {"Authorization": f"{theirs.rpartition('.')[0]}.{mine.rpartition('.')[2]}"},
        {"X-API-Key": KEY + "1"},
    ):
        assert refusal(editor.get("/v1/runs", headers=headers)) == (401, "unauthenticated")
    assert not replica.requests


@pytest.mark.parametrize(
    ("email", "claims"), [("outsider@example.com", {}), (USER, {"email_verified": False})]
)
def test_only_the_companys_verified_addresses_sign_in(site, stranger, email, claims):
    assert site.enter(stranger, email, **claims).is_error
    assert stranger.get("/v1/runs").status_code == 401
    assert stranger.get("/oauth2/sign_in").next_request.url == f"{site.url}/"


def test_someone_in_two_hundred_groups_signs_in(site, stranger, replica):
    groups = [str(uuid.uuid4()) for _ in range(200)]
    assert site.enter(stranger, USER, groups=groups).text == "The desk"
    stranger.get("/v1/runs")
    assert identities(replica)[-1] == (USER, ",".join(groups))


def test_another_site_can_change_nothing_with_the_cookie(site, editor, replica):
    for headers in (
        {"Sec-Fetch-Site": "cross-site", "Origin": "https://example.com"},
        {"Sec-Fetch-Site": "same-site", "Origin": ELSEWHERE},
        {"Origin": ELSEWHERE},
        {"Origin": "null"},
    ):
        for method, target in (
            ("POST", "/v1/runs"),
            ("PATCH", "/v1/watches/1"),
            ("DELETE", "/v1/threads/a%0Ab"),
            ("GET", "/oauth2/sign_out"),
        ):
            reply = editor.request(method, target, headers=headers)
            assert refusal(reply) == (403, "forbidden")
            assert "another site" in reply.json()["detail"]
    assert not replica.requests
    own = f"https://{editor.base_url.netloc.decode()}"
    for headers in ({"Sec-Fetch-Site": "same-origin", "Origin": own}, {"Origin": own}):
        assert editor.post("/v1/runs", headers=headers).is_success
    link = editor.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert link.text == "The desk"
    assert "access-control-allow-credentials" not in link.headers


def test_after_signing_out_a_caller_is_told_where_to_sign_in(site, editor, replica):
    assert editor.get("/oauth2/sign_out").next_request.url == f"{site.url}/"
    reply = editor.post("/mcp")
    assert refusal(reply) == (401, "unauthenticated")
    assert reply.url.join(reply.json()["sign_in"]).path.endswith("/oauth2/start")
    metadata = "/.well-known/oauth-protected-resource/mcp"
    assert reply.headers["www-authenticate"] == f'Bearer resource_metadata="{site.url}{metadata}"'
    for target in (metadata, "/", "/desk/app.js"):
        editor.get(target)
    assert identities(replica) == [(None, None)] * 3


def test_signed_in_people_at_one_address_each_have_their_own_limit(site, replica):
    replica.route("/v1/runs", Reply({}))
    greedy, other = site.bearer("greedy@example.org"), site.bearer(USER)
    settings = {"NEWS_GATEWAY_SIGN_IN": site.sign_in.address, "NEWS_AGENT_PUBLIC_URL": site.url}
    with Gateway([port_of(replica)], {}, NEWS_GATEWAY_RATE=1, **settings) as gateway:
        gateway.ready()
        statuses = {send(gateway, "GET", "/v1/runs", greedy).status_code for _ in range(40)}
        assert statuses == {200, 429}
        assert all(send(gateway, "GET", "/v1/runs", other).is_success for _ in range(5))


def test_with_the_sign_in_service_down_only_keys_work(nginx, replica):
    replica.route("/v1/runs", Reply({}))
    settings = {
        "NEWS_GATEWAY_SIGN_IN": f"127.0.0.1:{free_port()}",
        "NEWS_AGENT_PUBLIC_URL": "https://news.example.org",
    }
    with Gateway([port_of(replica)], {"analyst": KEY}, **settings) as gateway:
        reply = send(gateway.ready(), "GET", "/v1/runs", {"Cookie": "_oauth2_proxy=x"})
        assert refusal(reply) == (502, "service_unavailable")
        assert "sign-in service" in reply.json()["detail"]
        assert send(gateway, "GET", "/v1/runs", {"X-API-Key": KEY}).is_success
    assert identities(replica) == [("analyst", None)]
