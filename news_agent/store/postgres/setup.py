"""Read the address, and apply the three schemas once however many replicas start together."""

import time
from typing import Any

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import dict_row
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from news_agent.store.postgres import jobs
from news_agent.store.schema import migrate
from news_common.files import ConfigError

_MIGRATION_LOCK = 0x6E657773_6D696772

_DEFAULTS: dict[str, Any] = {
    "application_name": "news-agent",
    "connect_timeout": 5,
    # A server that vanished without closing its connections is noticed in ten seconds or so.
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}


def read_address(uri: str, variable: str) -> str:
    """Turn the address into a libpq connection string, with our defaults."""
    try:
        given = conninfo_to_dict(uri.replace("postgresql+psycopg://", "postgresql://", 1))
        # Part of a password with a bare @ or / in it would be taken for these, and be shown.
        readable = "@" not in f"{given.get('host')}{given.get('dbname')}" and all(
            port.isdigit() for port in str(given.get("port", "0")).split(",") if port
        )
    except (psycopg.Error, UnicodeError):
        readable = False
    if not readable:
        raise ConfigError(
            f"{variable}: expected postgresql://user:password@host:5432/database, "
            "with any special character of the password percent-encoded."
        )
    return make_conninfo("", **{**_DEFAULTS, **given, "client_encoding": "utf8"})


def describe(conninfo: str) -> str:
    parts = conninfo_to_dict(conninfo)
    host, port = parts.get("host", "localhost"), parts.get("port", 5432)
    return f"PostgreSQL at {host}:{port}/{parts.get('dbname', '')}"


def set_up(conninfo: str, variable: str) -> None:
    """Create or upgrade every table. It holds a session lock, so it cannot use a pooler."""
    description = describe(conninfo)
    try:
        with psycopg.connect(conninfo, autocommit=True, row_factory=dict_row) as guard:
            _wait_for_lock(guard)
            _create_tables(conninfo, description)
            PostgresSaver(guard).setup()
    except (psycopg.Error, DBAPIError) as error:
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        raise ConfigError(f"{variable}: cannot use {description}: {cause}") from None


def _wait_for_lock(guard: psycopg.Connection[dict[str, object]]) -> None:
    # Blocking on the lock would deadlock with the checkpointer's CREATE INDEX CONCURRENTLY.
    ask = "SELECT 1 WHERE pg_try_advisory_lock(%s)"
    while not guard.execute(ask, [_MIGRATION_LOCK]).fetchone():
        time.sleep(0.05)


def _create_tables(conninfo: str, description: str) -> None:
    engine = create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(conninfo), poolclass=NullPool
    )
    with engine.begin() as connection:
        if connection.exec_driver_sql("SHOW server_encoding").scalar() not in ("UTF8", "SQL_ASCII"):
            raise ConfigError(f"{description} cannot hold every script: create it as UTF8.")
        migrate(connection, description)
        jobs.create_tables(connection)
