"""Keeping watches: over HTTP, with the client and from the terminal."""

import json

import pytest
from fastapi.testclient import TestClient

from news_agent import Client, NewsAgentError, Settings, create_app
from tests.cli.conftest import cli  # noqa: F401
from tests.watches.story import FIRST, QUESTION, article, create


def test_a_watch_is_changed_paused_and_deleted(agent, user):
    with Client(agent.url, user_id=user.name) as client:
        watch = client.create_watch(QUESTION, "0 8 * * 1", timezone="Asia/Tokyo", days=3)
        other = client.create_watch("Port Halvern strike", "1h")
        assert f"{watch.next_check_at:%a %H:%M}" == "Sun 23:00" and watch.last_run_id is None
        page = client.list_watches(limit=1)
        assert page.items + client.list_watches(cursor=page.next).items == [other, watch]

        paused = client.change_watch(watch.id, paused=True, days=None)
        assert (paused.next_check_at, paused.days, paused.timezone) == (None, None, "Asia/Tokyo")
        assert client.change_watch(watch.id, paused=False).next_check_at == watch.next_check_at
        assert client.change_watch(other.id, query="Ferries").next_check_at == other.next_check_at

        client.delete_watch(watch.id)
        client.delete_thread(other.thread_id)
        assert client.list_watches().items == client.list_threads().items == []
        with pytest.raises(NewsAgentError, match="no such watch"):
            client.check_watch(watch.id)


def test_another_users_watch_does_not_exist(agent, user):
    path = f"/v1/watches/{create(user)['id']}"
    with agent.user() as stranger:
        replies = [
            stranger.get(path),
            stranger.patch(path, json={"paused": True}),
            stranger.delete(path),
            stranger.post(f"{path}/run"),
            stranger.get(f"{path}/story"),
            stranger.get(f"{path}/story/export"),
            stranger.post(f"{path}/revoke-feed"),
            stranger.get("/v1/watches/%00"),
            stranger.get("/v1/feeds/%00"),
        ]
        assert {reply.status_code for reply in replies} == {404}
        assert stranger.get("/v1/watches").json()["items"] == []


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"every": "10s"}, "NEWS_AGENT_MIN_WATCH_SECONDS"),
        ({"every": "sometimes"}, "cron line"),
        ({"query": "x" * 100_001}, "NEWS_AGENT_MAX_QUERY_CHARS"),
        ({"nodes": ["missing"]}, "missing"),
        ({"topics": list("abcdefghijk")}, "topics"),
        ({"channels": ["mailto://me:secret@example.org"]}, "not the name of a channel"),
        ({"timezone": "Mars"}, "timezone"),
        ({"webhook": "not an address"}, "webhook"),
    ],
)
def test_bad_fields_are_refused_on_creating_and_on_changing(user, fields, cause):
    watch = create(user)
    created = user.post("/v1/watches", json={"query": QUESTION, "every": "1d"} | fields)
    changed = user.patch(f"/v1/watches/{watch['id']}", json=fields)

    assert all(reply.status_code == 422 and cause in reply.text for reply in (created, changed))
    assert user.get("/v1/watches").json()["items"] == [watch]


def test_behind_a_gateway_a_feed_needs_the_secret_but_no_user(tmp_path, tools_server):
    settings = Settings.load(
        tools_server.env, data_dir=tmp_path, gateway_secret="shared", max_watches=1
    )
    headers = {"X-Gateway-Secret": "shared", "X-User-Id": "a", "X-Forwarded-Proto": "https"}
    body = {"query": QUESTION, "every": "1h"}
    with TestClient(create_app(settings)) as http:
        watch = http.post("/v1/watches", json=body, headers=headers).json()

        assert watch["feed_url"].startswith("https://testserver/v1/feeds/")
        assert http.get(watch["feed_url"]).status_code == 401
        assert http.get(watch["feed_url"], headers={"X-Gateway-Secret": "shared"}).is_success
        assert http.get("/v1/watches", headers={"X-User-Id": "a"}).status_code == 401
        assert "NEWS_AGENT_MAX_WATCHES" in http.post("/v1/watches", json=body, headers=headers).text


def test_the_watch_command(cli, agent, user, web, tmp_path):  # noqa: F811
    def watch(*words):
        return cli("watch", *words, "--url", agent.url, "--user", user.name)

    web.add(article(FIRST))
    added = json.loads(watch("add", QUESTION, "--every", "6h", "--days", "2", "--json").stdout)
    assert (added["every"], added["days"]) == ("6h", 2)

    first, second = watch("run", added["id"]), watch("run", added["id"])
    assert (first.exit_code, second.exit_code) == (0, 5) and "killed 12" in first.stdout

    assert "The story so far" in watch("story", added["id"]).stdout
    watch("story", added["id"], "-o", str(tmp_path / "story.html"))
    assert "killed 12" in (tmp_path / "story.html").read_text()
    digest = json.loads(watch("add", "--topic", "Floods", "--topic", "Ports", "--json").stdout)
    assert (digest["query"], digest["topics"]) == ("Floods, Ports", ["Floods", "Ports"])
    assert "Dams" in watch("change", digest["id"], "--topic", "Dams").stdout
    assert "no channels" in watch("channels").stderr
    tokyo = watch("change", digest["id"], "--every", "0 7 * * *", "--timezone", "Asia/Tokyo")
    assert "07:00 JST" in tokyo.stdout

    assert "2d" in watch("change", added["id"], "--every", "2d").stdout
    assert "paused" in watch("pause", added["id"]).stdout and "paused" in watch("list").stdout
    assert "paused" not in watch("resume", added["id"]).stdout
    assert added["feed_url"] in watch("show", added["id"]).stdout
    assert added["feed_url"] not in watch("revoke-feed", added["id"]).stdout
    assert [watch("delete", added["id"]).exit_code for _ in range(2)] == [0, 2]
