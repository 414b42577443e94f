"""Real child processes on loopback, for tests and benchmarks."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

_OUR_SETTINGS = ("NEWS_", "OPENAI_", "POSTGRES_", "MCP_", "TAVILY_", "BRAVE_", "OTEL_")
# Below those that a system gives to outgoing connections and to servers that ask for port 0.
_PORTS = range(20_000, 32_000)


def free_port():
    """A port that stays free while its server starts or restarts, or for good if it has none."""
    first = os.getpid() * 100 % len(_PORTS)
    for port in (*_PORTS[first:], *_PORTS[:first]):
        # Holding the UDP port of the same number tells the other workers that this one is taken.
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(("127.0.0.1", port))
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            claim.close()
        else:
            atexit.register(claim.close)
            return port
    raise RuntimeError("No port is free.")


def clean_env(settings):
    """The developer's own keys and providers must never reach a test."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(_OUR_SETTINGS)}
    # Without bytecode, every child would compile the whole tree again.
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    return inherited | {name: str(value) for name, value in settings.items()}


def command(name):
    return str(Path(sys.executable).with_name(name))


def wait_until(condition, seconds=30, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(0.05)
    return result


def peak_megabytes(pid):
    """The most memory that a process has held. Needs Linux."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


class Process:
    """Runs in an empty folder, so that no `.env` is read, and keeps its output."""

    def __init__(self, argv, settings):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "output.log")
        self._log.touch()
        self.popen = self._start(argv, clean_env(settings))

    def _start(self, argv, env):
        with self._log.open("ab") as log:
            return subprocess.Popen(
                argv,
                env=env,
                cwd=self._folder.name,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait_for_url(self, url, seconds=90):
        def answers():
            assert self.popen.poll() is None, f"The process ended:\n{self.output}"
            try:
                return client.get(url).is_success
            except httpx.TransportError:
                return False

        with httpx.Client(trust_env=False, verify=False) as client:
            wait_until(answers, seconds, url)
        return self

    def stop(self):
        self.popen.terminate()
        try:
            self.popen.wait(20)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            self.popen.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()
