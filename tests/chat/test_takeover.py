"""A turn that is taken over between the nodes that run side by side."""

import sqlite3
from contextlib import closing

from tests.support.model import Gate, Reply
from tests.support.processes import wait_until
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike


def test_suggestions_do_not_wait_for_a_writer_that_had_finished(start_agent, web, model, tmp_path):
    web.add(strike())
    model.script("Suggestions", [Reply(gate=Gate()), None])
    settings = {"NEWS_AGENT_DATA_DIR": tmp_path, "NEWS_AGENT_RUN_DEADLINE_SECONDS": 30}
    first = start_agent(**settings)
    with first.user("u") as user:
        run_id = user.start(STRIKE_QUESTION)
    with closing(sqlite3.connect(tmp_path / "news-agent.sqlite")) as database:
        written = """SELECT 1 FROM writes WHERE instr(value, CAST('draft' AS BLOB))
            UNION SELECT 1 FROM runs WHERE status = 'succeeded'"""
        wait_until(lambda: database.execute(written).fetchone())
        first.popen.kill()
    with start_agent(**settings).user("u") as user:
        assert STRIKE_FACT in user.follow(run_id).text
    assert len(model.calls("writer")) == 1
