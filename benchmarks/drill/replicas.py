"""`news-agent serve` in processes that the drill can kill, freeze and replace."""

import os
import signal

import httpx

from tests.support.forks import FORKS, run_command
from tests.support.processes import clean_env, wait_until


class Replica:
    """One process. The model knows it by its API key, and PostgreSQL by its application name."""

    def __init__(self, name, port, settings, folder, *, fenced):
        self.name, self.port = name, port
        self.log = folder / f"{name}.log"
        self.log.touch()
        uri = f"{settings['POSTGRES_CHECKPOINTER_URI']}?application_name={name}"
        own = {"NEWS_AGENT_PORT": port, "OPENAI_API_KEY": name, "POSTGRES_CHECKPOINTER_URI": uri}
        self.process = FORKS.Process(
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
    if not fenced:
        _remove_fence()
    run_command(["serve"], env, log.parent, log)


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
