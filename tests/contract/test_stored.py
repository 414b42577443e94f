"""What a release stored, every later one opens whole."""

import gzip
import json
import sqlite3
from contextlib import ExitStack, closing

import psycopg
import pytest

from tests.contract.make_stored import AS_OF, SCHEMA, STORED, USER, publish, read
from tests.contract.surface import breaks
from tests.support.agent import Agent
from tests.support.postgres import shared_server


def test_the_present_schema_has_its_data_sets():
    assert len(list(STORED.glob(f"{SCHEMA}-*"))) == 2, "Run: python -m tests.contract.make_stored"


@pytest.mark.parametrize("path", sorted(STORED.glob("*.gz")), ids=lambda path: path.name)
def test_a_stored_data_set_opens_and_carries_on(path, tools_server, web, tmp_path):
    stored = json.loads(gzip.decompress(path.read_bytes()))
    publish(web)
    settings = {"NEWS_AGENT_DATA_DIR": tmp_path, "NEWS_AGENT_APPROVAL_DAYS": 36500}
    with ExitStack() as stack:
        if "postgres" in path.name:
            uri = settings["POSTGRES_CHECKPOINTER_URI"] = stack.enter_context(
                shared_server().database()
            )
            with psycopg.connect(uri) as connection:
                connection.execute(stored["sql"])
        else:
            with closing(sqlite3.connect(tmp_path / "news-agent.sqlite")) as connection:
                connection.executescript(stored["sql"])
        agent = stack.enter_context(Agent(tools_server.env | settings))
        user = stack.enter_context(agent.ready().user(USER))

        for address, shown in stored["shown"].items():
            assert breaks(shown, read(user, address)) == [], address

        found = user.get("/v1/runs", params={"q": "dockers walked", "kind": "chat"}).json()
        [turn] = found["items"]
        edits = {"edits": [{"claim": 1, "remove": True}]}
        edit = user.post(f"/v1/runs/{turn['id']}/edits", json=edits).json()
        lines = user.follow(edit["id"]).text.splitlines()
        [removed] = set(turn["answer"]["text"].splitlines()) - set(lines)
        assert turn["answer"]["claims"][0]["text"] in removed

        assert user.ask("What were your sources?", "chat").answer["sources"][0]["id"] == 1
        [waiting] = user.get("/v1/runs", params={"status": "waiting"}).json()["items"]
        user.post(f"/v1/runs/{waiting['id']}/approve").raise_for_status()
        resumed = user.follow(waiting["id"])
        assert (len(resumed.of("plan")), resumed.answer["outcome"]) == (1, "answered")
        [watch] = user.get("/v1/watches").json()["items"]
        check = user.post(f"/v1/watches/{watch['id']}/run", json={"as_of": AS_OF}).json()
        assert user.follow(check["id"]).answer["outcome"] == "nothing_found"
