"""A real PostgreSQL for tests and benchmarks, and a fresh database on it for each use."""

import atexit
import functools
import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tests.support.processes import free_port

_INSTALL_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


class Server:
    def __init__(self, uri):
        self.uri = uri

    @contextmanager
    def database(self):
        """The URI of an empty database, which is dropped afterwards."""
        name = f"news_test_{secrets.token_hex(6)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
        parts = urlsplit(self.uri)
        try:
            yield f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}".rstrip("?")
        finally:
            self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _execute(self, sql):
        with psycopg.connect(self.uri, autocommit=True) as connection:
            connection.execute(sql)


class LocalServer(Server):
    """A private server from `initdb`. A `durable` one syncs to disk, as benchmarks should."""

    def __init__(self, *, durable=False):
        self._programs = programs() or _missing("`initdb` was not found")
        self._folder = Path(tempfile.mkdtemp(prefix="news-postgres-"))
        self._data = self._folder / "data"
        self._account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self._run(
            "initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"
        )
        self.port = free_port()
        with (self._data / "postgresql.conf").open("a") as config:
            config.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nmax_connections = 300\n"
                f"unix_socket_directories = ''\nfsync = {'on' if durable else 'off'}\n"
            )
        super().__init__(f"postgresql://postgres@127.0.0.1:{self.port}/postgres")
        self.start()

    def start(self):
        if not self._is_running():
            self._run("pg_ctl", "start", "--wait", "--log", self._folder / "server.log")

    def stop(self, mode="fast"):
        """`immediate` is a crash."""
        if self._is_running():
            self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def close(self):
        self.stop("immediate")
        shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _is_running(self):
        return (self._data / "postmaster.pid").exists()

    def _execute(self, sql):
        self.start()
        super()._execute(sql)

    def _run(self, program, *arguments):
        argv = [self._programs / program, "-D", self._data, *arguments]
        done = subprocess.run(argv, cwd=self._folder, capture_output=True, **self._account)
        assert done.returncode == 0, f"{program} failed:\n{done.stderr.decode(errors='replace')}"


@functools.cache
def shared_server():
    """One for the life of this process."""
    if uri := os.environ.get("NEWS_TEST_POSTGRES_URI"):
        return Server(uri)
    if _docker_runs():
        from testcontainers.postgres import PostgresContainer

        container = PostgresContainer("postgres:17-alpine", driver=None)
        container.with_command("postgres -c max_connections=300 -c fsync=off").start()
        atexit.register(container.stop)
        return Server(container.get_connection_url())
    if not programs():
        _missing("set NEWS_TEST_POSTGRES_URI, start Docker or install PostgreSQL")
    server = LocalServer()
    atexit.register(server.close)
    return server


def _docker_runs():
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=10).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def programs():
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    found = [path for folder in _INSTALL_FOLDERS for path in Path("/").glob(f"{folder}/initdb")]
    return max(found).parent if found else None


def _missing(advice):
    message = f"NO POSTGRESQL, so this was not tested: {advice}."
    if "PYTEST_VERSION" in os.environ and not os.environ.get("CI"):
        import pytest

        pytest.skip(message)
    raise RuntimeError(message)
