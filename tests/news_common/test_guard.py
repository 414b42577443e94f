"""Refusals are tested without connecting; every connection goes to this test's own servers."""

import gzip
import itertools
import time
import zlib
from ipaddress import ip_network

import pytest

from news_common.guard import FetchError, GuardedHttp
from tests.support.web import Reply

LIMITS = {"seconds": 20, "max_bytes": 100_000, "max_redirects": 2}


def guarded(names=None, allow="127.0.0.1/32", **options):
    async def resolver(host):
        answer = (names or {}).get(host, [])
        return answer() if callable(answer) else answer

    return GuardedHttp(
        user_agent="test", allow_networks=[ip_network(allow)], resolver=resolver, **options
    )


async def code_of(call):
    with pytest.raises(FetchError) as caught:
        await call
    return caught.value.code


async def test_addresses_that_are_not_public_are_refused_in_every_spelling():
    hosts = """127.0.0.2 127.2 2130706434 0x7f.2 0177.0.0.2 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1
    169.254.1.1 100.64.0.1 224.0.0.1 192.0.0.192 255.255.255.255 [::1] [::] [fe80::1] [fc00::1]
    [fec0::1] [ff02::1] [::ffff:10.0.0.1] [::ffff:100.64.0.1] [::7f00:2] [64:ff9b::7f00:2]
    [2002:7f00:2::] [2001::1] inner.example mixed.example"""
    http = guarded({"inner.example": ["10.0.0.1"], "mixed.example": ["93.184.216.34", "10.0.0.1"]})
    codes = {host: await code_of(http.check(f"http://{host}/")) for host in hosts.split()}
    assert codes == dict.fromkeys(hosts.split(), "blocked_address")


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
async def test_a_public_address_passes_the_check(address):
    target = await guarded({"a.example": [address]}).check("https://a.example/")
    assert [str(found) for found in target.addresses] == [address]
    assert not target.on_allowed_network


@pytest.mark.parametrize(
    "url",
    ["file:///notes.txt", "ftp://a.example/", "http://u:p@a.example/", "http://", "http://a:99999"],
)
async def test_only_plain_http_urls_are_accepted(url):
    assert await code_of(guarded().check(url)) == "invalid_url"


async def test_the_connection_goes_to_the_address_that_was_checked(web):
    port = web.route("/page", Reply("first")).split(":")[2]
    answers = iter([["127.0.0.1"], ["127.0.1.1"]])
    async with guarded({"shifty.example": lambda: next(answers)}) as http:
        reply = await http.get(f"http://shifty.example:{port}", **LIMITS)
        assert (
            await code_of(http.get(f"http://shifty.example:{port}", **LIMITS)) == "blocked_address"
        )
    assert reply.body == b"first"
    assert [r.headers["Host"].partition(":")[0] for r in web.requests] == ["shifty.example"]


@pytest.mark.parametrize("trusted", [False, True])
async def test_a_redirect_is_checked_again(web, trusted):
    inner = web.route("/inner", Reply("private"), publisher="Inner")
    url = web.route("/out", Reply(status=302, headers={"Location": inner}))
    async with guarded() as http:
        assert await code_of(http.get(url, trusted=trusted, **LIMITS)) == "blocked_address"
    assert web.hits(inner) == 0


async def test_redirects_are_followed_up_to_the_limit(web):
    for hop in (1, 2, 3):
        web.route(f"/{hop}", Reply(status=301, headers={"Location": f"/{hop - 1}"}))
    end = web.route("/0", Reply("end"))
    async with guarded() as http:
        assert (await http.get(f"{web.url}/2", **LIMITS)).url == end
        assert await code_of(http.get(f"{web.url}/3", **LIMITS)) == "too_many_redirects"


async def test_the_byte_limit_counts_after_inflation(web):
    def endless_zeros():
        packer = zlib.compressobj(wbits=31)
        while True:
            yield packer.compress(bytes(1_000_000)) + packer.flush(zlib.Z_SYNC_FLUSH)

    packed = {"Content-Encoding": "gzip"}
    fits = web.route("/fits", Reply(gzip.compress(b"a" * 100_000), headers=packed))
    bomb = web.route("/bomb", Reply(endless_zeros(), headers=packed))
    endless = web.route("/endless", Reply(itertools.repeat(b"a" * 10_000)))
    async with guarded() as http:
        assert (await http.get(fits, **LIMITS)).body == b"a" * 100_000
        assert await code_of(http.get(bomb, **LIMITS)) == "too_large"
        assert await code_of(http.get(endless, **LIMITS)) == "too_large"


async def test_a_trickle_ends_at_the_deadline(web):
    def trickle():
        while True:
            yield b"a"
            time.sleep(0.02)

    url = web.route("/trickle", Reply(trickle()))
    async with guarded() as http:
        assert await code_of(http.get(url, **LIMITS | {"seconds": 0.2})) == "timeout"


async def test_a_post_is_not_redirected_and_a_long_reply_is_cut(web):
    url = web.route("/hook", Reply("a" * 100, 307, {"Location": "/elsewhere"}))
    async with guarded() as http:
        reply = await http.post(url, body=b"{}", headers={"X-Id": "7"}, seconds=20, max_bytes=10)
    assert (reply.status, reply.body) == (307, b"a" * 10)
    assert [(r.path, r.body, r.headers["X-Id"]) for r in web.requests] == [("/hook", b"{}", "7")]


async def test_a_proxy_carries_outside_requests_and_the_guard_still_applies(web):
    web.route("/page", Reply("proxied"))
    direct = web.route("/own", Reply("direct"), publisher="Inner")
    names = {"inner.example": ["10.0.0.1"], "proxy.internal": ["127.0.0.1"]}
    proxy = web.url.replace("127.0.0.1", "proxy.internal")
    async with guarded(names, allow="127.0.1.0/24", proxy=proxy) as http:
        assert (await http.get("http://example.com/page", **LIMITS)).body == b"proxied"
        await http.get(direct, **LIMITS)
        assert await code_of(http.check("http://inner.example/")) == "blocked_address"
        assert await code_of(http.check("http://intranet/")) == "unreachable"
    assert [r.host for r in web.requests] == ["127.0.0.1", web.host("Inner")]
    assert web.requests[0].headers["Host"] == "example.com"


async def test_an_allowed_private_address_is_not_sent_to_the_proxy(web, monkeypatch):
    monkeypatch.setenv("http_proxy", web.origin("Proxy"))
    monkeypatch.setenv("no_proxy", "")
    async with guarded() as http:
        await http.get(web.url, **LIMITS)
    assert [request.host for request in web.requests] == ["127.0.0.1"]


async def test_the_usual_proxy_variables_are_honoured(web, monkeypatch):
    web.route("/hook", Reply("proxied"))
    monkeypatch.setenv("http_proxy", web.url.removeprefix("http://"))
    monkeypatch.setenv("https_proxy", "socks5://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "example.org")
    post = {"body": b"{}", "headers": {}, "seconds": 20, "max_bytes": 100}
    async with guarded() as http:
        assert (await http.post("http://example.com/hook", **post)).body == b"proxied"
        # No name resolves here, so only the proxy could have reached this one.
        assert await code_of(http.post("http://www.example.org/hook", **post)) == "unreachable"
        with pytest.raises(FetchError, match="HTTPS_PROXY"):
            await http.post("https://example.com/hook", **post)
    assert [request.headers["Host"] for request in web.requests] == ["example.com"]
