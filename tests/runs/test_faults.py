"""Real `news-agent serve` processes, killed, frozen and cut off from their database."""

import os
import signal
from contextlib import ExitStack, contextmanager

import psycopg
import pytest

from tests.support.agent import Agent, Log
from tests.support.model import Gate, Reply
from tests.support.postgres import LocalServer
from tests.support.processes import wait_until
from tests.support.stories import STRIKE_QUESTION, strike

pytestmark = pytest.mark.skipif(os.name != "posix", reason="These tests send POSIX signals.")

_AGE_THE_FIRST_HOLDER = """
UPDATE procrastinate_workers SET last_heartbeat = now() - interval '31 seconds' WHERE id = (
    SELECT worker_id FROM procrastinate_jobs job JOIN runs ON runs.job_id = job.id
    WHERE runs.id = %s AND runs.attempt = 1
)
"""


@pytest.fixture(scope="module")
def postgres():
    with LocalServer() as server:
        yield server


@pytest.fixture(scope="module")
def cluster(postgres, agent_settings):
    """Three replicas that start together on an empty database. Tests may use up all but one."""
    with postgres.database() as uri, ExitStack() as stack:
        settings = agent_settings | {
            "POSTGRES_CHECKPOINTER_URI": uri,
            # So long that a replica which is only slow keeps its runs. See `skip_the_silence`.
            "NEWS_AGENT_TAKEOVER_SECONDS": 30,
            "NEWS_AGENT_SHUTDOWN_SECONDS": 0,
        }
        replicas = [stack.enter_context(Agent(settings)) for _ in range(3)]
        yield [replica.ready() for replica in replicas]


@pytest.fixture
def living(cluster):
    return [replica for replica in cluster if replica.popen.poll() is None]


@pytest.fixture
def gate(web, model):
    """The first writer stops at this gate, halfway. Any later one writes another answer."""
    web.add(strike())
    gate = Gate()

    def write(request):
        if gate.reached.is_set():
            return "The union wants a pay rise of 9 percent [1]."
        web.requests.clear()  # Any search from now on repeats a finished step.
        return Reply(chunks=["The first draft is here. ", gate, "It ends late."])

    model.script("writer", write)
    return gate


@contextmanager
def frozen(*replicas):
    for replica in replicas:
        replica.popen.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for replica in replicas:
            replica.popen.send_signal(signal.SIGCONT)


def start_and_hold(user, gate, others=()):
    """Starts a run that the user's own replica executes, and waits for its first stored token."""
    with frozen(*others):
        run_id = user.start(STRIKE_QUESTION)
        wait_until(lambda: user.get(f"/v1/runs/{run_id}").json()["status"] == "running")
    assert gate.reached.wait(60)
    with user.stream("GET", f"/v1/runs/{run_id}/events") as reply:
        assert any('"token"' in line for line in reply.iter_lines())
    return run_id


def skip_the_silence(replica, run_id):
    """Ages the last heartbeat of the run's stopped replica, until another has taken the run."""
    with psycopg.connect(replica.settings["POSTGRES_CHECKPOINTER_URI"], autocommit=True) as db:
        # Repeated, as one more heartbeat may have been on its way.
        wait_until(lambda: not db.execute(_AGE_THE_FIRST_HOLDER, [run_id]).rowcount, 60)


def assert_continued(log, web, model):
    assert log.status == "succeeded"
    assert [event["seq"] for event in log[:-1]] == list(range(1, len(log)))
    assert [event["reason"] for event in log.of("reset")] == ["takeover"]
    assert len(log.of("answer")) == 1
    assert "9 percent" in log.streamed and "first draft" not in log.streamed + log.text
    assert len(model.calls("FetchDecision")) == 1 and web.searches == []


def test_a_frozen_replica_is_replaced_and_writes_nothing_when_it_wakes(living, gate, web, model):
    sleeper, *others = living
    with sleeper.user() as user, others[0].user(user.name) as elsewhere:
        run_id = start_and_hold(user, gate, others)
        with frozen(sleeper):
            skip_the_silence(sleeper, run_id)
            log = elsewhere.follow(run_id)
            gate.release()
        model.script("FetchDecision", {"fetch": False})
        assert_continued(log, web, model)

        with frozen(*others):
            assert user.ask("Thanks.").status == "succeeded"
        assert user.follow(run_id) == log
        messages = user.get("/v1/threads/t").json()["messages"]
        assert [message["role"] for message in messages] == ["user", "assistant"] * 2


def test_a_cancel_on_another_replica_closes_the_models_connection(living, gate, model):
    executing, *others = living
    with executing.user() as user, others[0].user(user.name) as elsewhere:
        run_id = start_and_hold(user, gate, others)
        run = elsewhere.post(f"/v1/runs/{run_id}/cancel").json()

        assert run["status"] == "cancelled" and run["partial_text"].startswith("The first draft")
        wait_until(lambda: model.calls("writer")[0].closed, what="the model's connection to close")
        assert elsewhere.ask(STRIKE_QUESTION).status == "succeeded"


def test_work_and_followers_outlast_a_crash_of_the_database(living, postgres, gate):
    with living[0].user() as user, living[-1].user(user.name) as elsewhere:
        run_id = start_and_hold(user, gate)
        with elsewhere.stream("GET", f"/v1/runs/{run_id}/events") as reply:
            postgres.stop("immediate")
            gate.release()
            refused = user.post("/v1/runs", json={"query": "Anyone there?"})
            assert (refused.status_code, refused.json()["code"]) == (503, "store_unavailable")
            assert user.get("/readyz").status_code == 503
            postgres.start()
            reply.read()
        log = Log.of_reply(reply)

        assert log.status == "succeeded" and log == user.follow(run_id)
        assert [event["seq"] for event in log[:-1]] == list(range(1, len(log)))


def test_connections_that_the_server_closed_do_no_harm(living, web, model):
    web.add(strike())
    with living[0].user() as user:
        with psycopg.connect(living[0].settings["POSTGRES_CHECKPOINTER_URI"]) as connection:
            connection.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE application_name = 'news-agent' AND datname = current_database()"
            )
        assert user.ask(STRIKE_QUESTION).status == "succeeded"


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_another_replica_continues_from_the_checkpoint(living, gate, web, model, how):
    leaving, *others = living
    with leaving.user() as user, others[0].user(user.name) as elsewhere:
        run_id = start_and_hold(user, gate, others)
        leaving.popen.send_signal(how)
        if how == signal.SIGKILL:
            skip_the_silence(leaving, run_id)

        assert_continued(elsewhere.follow(run_id), web, model)
    assert leaving.popen.wait(30) == (0 if how == signal.SIGTERM else -how)


def test_on_sqlite_a_second_process_takes_runs_only_from_the_dead(
    start_agent, tmp_path, gate, web, model
):
    first = start_agent(NEWS_AGENT_DATA_DIR=tmp_path)
    with first.user() as user:
        run_id = start_and_hold(user, gate)
        with start_agent(NEWS_AGENT_DATA_DIR=tmp_path).user(user.name) as elsewhere:
            assert elsewhere.get(f"/v1/runs/{run_id}").json()["status"] == "running"
            assert [call.closed for call in model.calls("writer")] == [False]
            first.popen.kill()

            assert_continued(elsewhere.follow(run_id), web, model)
