"""A real process that the system lets write no more."""

import resource
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit another process.")
def test_a_full_disk_shows_everywhere_until_there_is_room(start_agent):
    agent = start_agent()
    unlimited = resource.prlimit(agent.popen.pid, resource.RLIMIT_FSIZE)
    # The log file is far smaller than the database's, and can still grow.
    size = (agent.data_dir / "news-agent.sqlite-wal").stat().st_size
    resource.prlimit(agent.popen.pid, resource.RLIMIT_FSIZE, (size, unlimited[1]))

    with agent.user() as user:
        ready = user.get("/readyz")
        assert (ready.status_code, "disk is full" in ready.text) == (503, True)
        assert "disk is full" in user.post("/v1/runs", json={"query": "Hello"}).text
        assert "news_agent_store_up 0.0" in user.get("/metrics").text
        assert agent.output.count("database_unwritable") == 1

        resource.prlimit(agent.popen.pid, resource.RLIMIT_FSIZE, unlimited)
        assert user.get("/readyz").is_success
        assert "news_agent_store_up 1.0" in user.get("/metrics").text
