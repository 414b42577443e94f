"""`news-agent serve` in processes that the drill can kill, freeze and replace."""

import multiprocessing
import os
import signal

import httpx

from tests.support.processes import clean_env, wait_until

# Forked from a process that has done the imports, a replica starts in a fraction of the time.
_FORKS = multiprocessing.get_context("forkserver")
_HEAVY = ("api.server", "cli.main", "models.wire", "store.postgres.store")
_FORKS.set_forkserver_preload([__name__, *(f"news_agent.{module}" for module in _HEAVY)])


class Replica:
    """One process. The model knows it by its API key, and PostgreSQL by its application name."""

    def __init__(self, name, port, settings, folder, *, fenced):
        self.name, self.port = name, port
        self.log = folder / f"{name}.log"
        self.log.touch()
        uri = f"{settings['POSTGRES_CHECKPOINTER_URI']}?application_name={name}"
        own = {"NEWS_AGENT_PORT": port, "OPENAI_API_KEY": name, "POSTGRES_CHECKPOINTER_URI": uri}
        self.process = _FORKS.Process(
            target=_serve, args=(clean_env(settings | own), self.log, fenced)
        )
        self.process.start()

    def ready(self):
        def answers():
            assert self.process.is_alive(), f"{self.name} ended:\n{self.log.read_text()}"
            try:
                return client.get(f"http://127.0.0.1:{self.port}/readyz").is_success
            except httpx.TransportError:
                return False

        with httpx.Client(trust_env=False, verify=False) as client:
            wait_until(answers, 90, self.name)
        return self

    def send(self, number):
        os.kill(self.process.pid, number)

    def end(self, number=signal.SIGKILL):
        """The exit code, or None if it would not stop."""
        if self.process.is_alive():
            self.send(number)
        self.process.join(60)
        return self.process.exitcode


def _serve(env, log, fenced):
    from news_agent.cli.main import main

    os.environ.clear()
    os.environ.update(env)
    os.chdir(log.parent)
    with log.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    if not fenced:
        _remove_fence()
    main(["serve"])


def _remove_fence():
    """An attempt that was replaced may go on writing. The product has no setting for this."""
    from news_agent.runs import lifecycle
    from news_agent.store import runs

    def every_attempt(rows):
        return {
            (run_id, attempt): steered_seq
            for run_id, newest, status, steered_seq in rows
            for attempt in range(1, newest + 1)
            if status != "cancelled"
        }

    def lock_any_attempt(tx, user_id, run_id, attempt):
        run = lifecycle.lock_own(tx, user_id, run_id)
        return None if run.status == "cancelled" else run

    runs._live_attempts = every_attempt
    lifecycle.lock_attempt = lock_any_attempt
