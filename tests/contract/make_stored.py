"""Write the data sets for the present schema: a thread, briefs, a document and a watch."""

import gzip
import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from tests.support.agent import Agent
from tests.support.postgres import shared_server
from tests.support.stories import STRIKE_QUESTION, strike, strike_costs
from tests.support.web import Web

STORED = Path(__file__).with_name("stored")
MIGRATIONS = Path(__file__).parents[2] / "news_agent" / "store" / "migrations" / "versions"
SCHEMA = max(path.name[:4] for path in MIGRATIONS.glob("[0-9]*.py"))
USER, AS_OF = "analyst", "2026-03-04"


def publish(web):
    web.add(strike(published="2026-03-02"))
    web.add(strike_costs(published="2026-03-03"))


def fill(agent):
    """What the service then shows of it, by path."""
    with agent.ready().user(USER) as user:
        turn = user.ask(STRIKE_QUESTION, "chat", as_of=AS_OF, metadata={"desk": "shipping"})
        user.post(f"/v1/runs/{turn.run_id}/feedback", json={"rating": "up"}).raise_for_status()
        user.ask("The dock strike at Port Halvern", "brief", kind="brief", as_of=AS_OF)
        wanted = {"query": STRIKE_QUESTION, "every": "1h", "paused": True}
        watch = f"/v1/watches/{user.post('/v1/watches', json=wanted).json()['id']}"
        user.follow(user.post(f"{watch}/run", json={"as_of": AS_OF}).json()["id"])
        reviewed = sign_a_brief(user)
        runs = [f"/v1/runs/{run['id']}" for run in user.get("/v1/runs").json()["items"]]
        paths = [*runs, *(f"{run}/events" for run in runs), "/v1/threads/chat", watch, *reviewed]
        shown = {path: read(user, path) for path in paths}
    agent.stop()
    return shown


def sign_a_brief(user):
    """Edit, share and sign a brief on a document, and return the paths that show it."""
    memo = {"title": "Memo", "text": "The dock strike at Port Halvern holds 40 of our containers."}
    document = user.post("/v1/documents", json=memo).json()["id"]
    options = {"kind": "brief", "approve_plan": False, "as_of": AS_OF, "documents": [document]}
    first = user.ask("The dock strike at Port Halvern", "signed", **options)
    edit = user.post(f"/v1/runs/{first.run_id}/edits", json={"edits": [{"title": "Halvern"}]})
    run = f"/v1/runs/{user.follow(edit.json()['id']).run_id}"
    user.post(f"{run}/shares", json={"user": "editor"}).raise_for_status()
    user.post(f"{run}/sign-off", json={"note": "Read in full."}).raise_for_status()
    return [f"/v1/documents/{document}", f"{run}/shares", f"{run}/versions"]


def read(user, path):
    lines = user.get(path, headers={"Host": "localhost"}).raise_for_status().content.splitlines()
    return [json.loads(line) for line in lines]


def dump_of(connection):
    """Python's dump of a virtual table does not load, so the search index is built afresh."""
    query = "SELECT sql FROM sqlite_master WHERE name = 'search_index'"
    [(create,)] = connection.execute(query).fetchall()
    connection.execute("DROP TABLE search_index")
    rebuild = "INSERT INTO search_index (search_index) VALUES ('rebuild');"
    return "\n".join([*connection.iterdump(), f"{create};", rebuild])


def save(database, sql, shown):
    content = json.dumps({"sql": sql, "shown": shown}).encode()
    with (STORED / f"{SCHEMA}-{database}.json.gz").open("xb") as file:
        file.write(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    STORED.mkdir(exist_ok=True)
    with Web() as web:
        publish(web)
        with Agent(web.env()) as agent:
            shown = fill(agent)
            with closing(sqlite3.connect(agent.data_dir / "news-agent.sqlite")) as connection:
                save("sqlite", dump_of(connection), shown)
        with (
            shared_server().database() as uri,
            Agent(web.env() | {"POSTGRES_CHECKPOINTER_URI": uri}) as agent,
        ):
            shown = fill(agent)
            dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", uri], text=True)
            # Lines that begin with a backslash are for psql alone.
            sql = "\n".join(line for line in dump.split("\n") if not line.startswith("\\"))
            save("postgres", sql, shown)
