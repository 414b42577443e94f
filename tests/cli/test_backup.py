import sqlite3
from contextlib import closing

from tests.support.agent import Agent


def threads(agent):
    with agent.user("ann") as user:
        return [thread["id"] for thread in user.get("/v1/threads").json()["items"]]


def test_a_backup_of_a_live_service_is_restored_after_a_crash(cli, tmp_path):
    data = tmp_path / "data"
    settings = {"NEWS_AGENT_DATA_DIR": str(data)}
    with Agent(settings) as agent, agent.ready().user("ann") as user:
        user.ask("Hello", "earlier")
        assert cli("backup", "my copy #1.db", **settings).exit_code == 0
        assert "--force" in cli("backup", "my copy #1.db", **settings).stderr
        user.ask("Hello", "later")
        assert "in use" in cli("restore", "my copy #1.db", **settings).stderr
        assert threads(agent) == ["later", "earlier"]
        agent.popen.kill()
        agent.popen.wait()
    assert (data / "news-agent.sqlite-wal").stat().st_size > 0

    backup = (tmp_path / "my copy #1.db").read_bytes()
    (tmp_path / "newer.db").write_bytes(backup)
    with closing(sqlite3.connect(tmp_path / "newer.db")) as newer, newer:
        newer.execute("UPDATE news_agent_version SET version_num = '9999'")
    assert "newer release" in cli("restore", "newer.db", **settings).stderr
    for content, cause in [
        (b"", "not a News Agent database"),
        (b"Notes. " * 50, "not a database"),
        (backup[: len(backup) // 2], "malformed"),
    ]:
        (tmp_path / "bad.db").write_bytes(content)
        assert cause in cli("restore", "bad.db", **settings).stderr
    assert not list(data.glob("before-restore-*"))

    assert cli("restore", "my copy #1.db", **settings).exit_code == 0
    (kept,) = data.glob("before-restore-*")
    with closing(sqlite3.connect(kept)) as replaced:
        assert replaced.execute("SELECT count(*) FROM threads").fetchone() == (2,)
    with Agent(settings) as agent:
        assert threads(agent.ready()) == ["earlier"]

    (data / "news-agent.sqlite").write_bytes(b"Damaged. " * 1000)
    assert cli("restore", "my copy #1.db", **settings).exit_code == 0


def test_a_backup_never_comes_from_the_wrong_place(cli, tmp_path):
    assert "no database" in cli("backup", "copy", NEWS_AGENT_DATA_DIR=str(tmp_path)).stderr
    postgres = {"POSTGRES_CHECKPOINTER_URI": "postgresql://127.0.0.1:1/news"}
    assert "pg_dump" in cli("backup", "copy", **postgres).stderr
    assert not (tmp_path / "copy").exists()
