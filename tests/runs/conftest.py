"""`Runs` on both real databases, with a workflow that each test writes."""

from contextlib import AsyncExitStack

import psycopg
import pytest
from structlog.testing import capture_logs

from news_agent.runs import Runs
from news_agent.settings import Settings
from news_agent.store import open_store
from tests.runs.workflows import echo
from tests.support.postgres import shared_server


class Replicas:
    """Opens any number of `Runs` on one database."""

    def __init__(self, stack, settings):
        self._stack = stack
        self.settings = settings

    async def __call__(self, workflow=echo, *, own_runs_only=False, validate=None, **settings):
        settings = Settings(**{"shutdown_seconds": 0, **self.settings, **settings})
        self.store = await self._stack.enter_async_context(open_store(settings))
        return await self._stack.enter_async_context(
            Runs.open(
                settings, self.store, workflow, own_runs_only=own_runs_only, validate=validate
            )
        )


@pytest.fixture(scope="session")
def reused_postgres():
    with shared_server().database() as uri:
        yield uri


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """The settings of an empty database."""
    if request.param == "sqlite":
        return {"data_dir": tmp_path}
    uri = request.getfixturevalue("reused_postgres")
    empty(uri)
    return {"postgres_uri": uri}


def empty(uri):
    # Far quicker than making and migrating a database for each test.
    with psycopg.connect(uri, autocommit=True) as connection:
        tables = connection.execute(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            " AND tablename NOT IN ('news_agent_version', 'checkpoint_migrations')"
        ).fetchall()
        for (table,) in tables:
            connection.execute(f"DELETE FROM {table}")


@pytest.fixture
async def replica(database):
    async with AsyncExitStack() as stack:
        # Unconfigured, structlog takes seconds to draw one traceback.
        stack.enter_context(capture_logs())
        yield Replicas(stack, database)
