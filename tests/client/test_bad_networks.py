import json

import pytest

from news_agent import Client, DoneEvent, NewsAgentError, TokenEvent
from tests.client.gateway import Gateway, bad_gateway, canned_log, canned_run, reply
from tests.support.processes import free_port


def token(text):
    return {"type": "token", "text": text}


def test_events_and_fields_from_a_newer_service_are_ignored(connect):
    log = canned_log({"type": "hologram"}, token("Hello") | {"colour": "red"})
    with Gateway(reply([b"  ", *log])) as gateway:
        events = list(connect(gateway.url).follow("r1"))
    assert events == [TokenEvent(run_id="r1", seq=2, text="Hello"), DoneEvent(status="succeeded")]


def test_only_a_newline_ends_an_event(connect):
    text = "one\u2028two\x85three 港"
    first, done = canned_log(token(text))
    line = json.dumps(first, ensure_ascii=False).encode() + b"\n"
    with Gateway(reply([*(bytes([byte]) for byte in line), done])) as gateway:
        assert next(iter(connect(gateway.url).follow("r1"))).text == text


def test_a_stream_is_rejoined_after_its_last_whole_event(connect):
    one, two, three, done = canned_log(token("a"), token("b"), token("c"))
    script = [reply([one, b'{"type": "tok']), bad_gateway(), reply(b"", 429), reply([one, two])]
    with Gateway(*script, reply([three, done])) as gateway:
        *tokens, _ = connect(gateway.url).follow("r1")
    assert [event.text for event in tokens] == ["a", "b", "c"]
    assert [seen.path.split("after=")[1] for seen in gateway.seen] == ["0", "1", "1", "1", "2"]


@pytest.mark.parametrize("fault", [bad_gateway(503), reply(b'{"type": "tok')])
def test_an_outage_that_lasts_too_long_is_an_error(connect, fault):
    with Gateway(otherwise=fault) as gateway, pytest.raises(NewsAgentError) as caught:
        list(connect(gateway.url, retry_seconds=0.2).follow("r1"))
    assert caught.value.code == "service_unavailable"
    assert 2 <= len(gateway.seen) <= 5


def test_each_new_event_renews_the_patience():
    *events, done = canned_log(*map(token, "abc"))
    with (
        Gateway(*(reply([event]) for event in events), reply([done])) as gateway,
        Client(gateway.url, retry_seconds=1e-6) as client,
    ):
        assert len(list(client.follow("r1"))) == 4


def test_a_start_is_repeated_under_one_key(connect):
    away = reply({"code": "store_unavailable", "detail": "The database is away."}, 503)
    with Gateway(bad_gateway(), away, otherwise=reply(canned_run(), 202)) as gateway:
        client = connect(gateway.url)
        client.start("Any news?")
        client.start("Any news?")
    first, second, third, other = (seen.headers["Idempotency-Key"] for seen in gateway.seen)
    assert first == second == third != other


@pytest.mark.parametrize("action", ["steer", "revise"])
def test_what_would_do_harm_twice_is_sent_once(connect, action):
    with Gateway(otherwise=bad_gateway()) as gateway, pytest.raises(NewsAgentError):
        getattr(connect(gateway.url), action)("r1", "Shorter.")
    assert len(gateway.seen) == 1


@pytest.mark.parametrize(
    ("refusal", "code", "status", "retry_after"),
    [
        (
            reply({"code": "search_unavailable", "detail": "No."}, 502),
            "search_unavailable",
            502,
            None,
        ),
        (reply(b"<html>Slow down</html>", 429, Retry_After="7"), "limit_exceeded", 429, 7),
        (reply(b"<html>Who?</html>", 401), "unauthenticated", 401, None),
        (reply(b"<html>A home page</html>"), "internal_error", 500, None),
    ],
)
def test_a_refusal_is_raised_at_once_with_its_code(connect, refusal, code, status, retry_after):
    with Gateway(otherwise=refusal) as gateway, pytest.raises(NewsAgentError) as caught:
        connect(gateway.url).get_run("r1")
    error = caught.value
    assert (error.code, error.status, error.retry_after) == (code, status, retry_after)
    assert len(gateway.seen) == 1


def test_an_address_that_never_answered_is_not_waited_for(connect):
    url = f"http://me:hunter2@127.0.0.1:{free_port()}"
    with pytest.raises(NewsAgentError, match=r"Cannot reach http://127\.0\.0\.1") as caught:
        connect(url, retry_seconds=3600).list_threads()
    assert "hunter2" not in caught.value.message


def test_credentials_and_a_path_prefix_reach_the_gateway_and_no_proxy(connect, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    with Gateway(reply(canned_run())) as gateway:
        credentials = {"user_id": "u1", "api_key": "key", "gateway_secret": "secret"}
        connect(f"{gateway.url}/news/", **credentials, headers={"X-Team": "desk"}).get_run("r1")
    (seen,) = gateway.seen
    assert seen.path == "/news/v1/runs/r1"
    names = ["X-User-Id", "Authorization", "X-Gateway-Secret", "X-Team"]
    assert [seen.headers[name] for name in names] == ["u1", "Bearer key", "secret", "desk"]


@pytest.mark.parametrize("url", ["localhost:8080", "ftp://127.0.0.1", "http://", "http://[::1"])
def test_a_mistyped_address_is_explained(url):
    with pytest.raises(NewsAgentError, match="must look like"):
        Client(url)


def test_a_header_that_cannot_be_sent_is_refused_and_not_taken_for_an_outage(connect):
    with pytest.raises(NewsAgentError, match="X-User-Id"):
        Client(user_id="me\r\nX-Admin: yes")
    with pytest.raises(NewsAgentError, match="X Team"):
        Client(headers={"X Team": "desk"})
    with Gateway() as gateway, pytest.raises(NewsAgentError, match="Idempotency-Key"):
        connect(gateway.url).start("Any news?", idempotency_key="a\nb")


def test_headers_of_your_own_win_in_any_letter_case_and_may_hold_any_script(connect):
    with Gateway(reply(canned_run())) as gateway:
        client = connect(gateway.url, headers={"x-user-id": "u2"})
        client.start("Any news?", idempotency_key="clé")
    (seen,) = gateway.seen
    assert seen.headers.get_all("X-User-Id") == ["u2"]
    assert seen.headers["Idempotency-Key"].encode("latin-1").decode() == "clé"


def test_a_mistyped_option_is_not_dropped_in_silence(connect):
    with Gateway() as gateway, pytest.raises(TypeError, match="deph"):
        connect(gateway.url).start("Any news?", deph="basic")
