import asyncio
from contextlib import AsyncExitStack

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from news_agent.settings import Settings
from news_agent.store import open_store
from news_agent.store.tables import metadata
from news_common.files import ConfigError
from tests.support.postgres import shared_server
from tests.support.processes import free_port


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, tmp_path):
    if request.param == "sqlite":
        yield Settings(data_dir=tmp_path / "new folder ?%#é")
        return
    with shared_server().database() as uri:
        yield Settings(postgres_uri=uri)


async def refusal(settings):
    with pytest.raises(ConfigError) as raised:
        async with open_store(settings):
            pass
    return str(raised.value)


async def test_stores_that_start_together_migrate_once_to_the_declared_tables(settings):
    def is_declared(name, kind, _):
        return name in metadata.tables if kind == "table" else name != "search_index"

    def differences(tx):
        ours = {"include_name": is_declared}
        return compare_metadata(
            MigrationContext.configure(tx.execute.__self__, opts=ours), metadata
        )

    async with AsyncExitStack() as stack:
        opening = [stack.enter_async_context(open_store(settings)) for _ in range(4)]
        store, *_ = await asyncio.gather(*opening)
        assert await store.read(differences) == []


async def test_a_database_from_a_newer_release_is_refused(settings):
    async with open_store(settings) as store:
        await store.write(
            lambda tx: tx.execute(text("UPDATE news_agent_version SET version_num = '9999'"))
        )

    assert "newer release" in await refusal(settings)


@pytest.mark.parametrize(
    "uri",
    [
        "postgresql://agent:hunter2@127.0.0.1:{port}/news",
        "postgresql://agent:x@hunter2@127.0.0.1:{port}/news",
        "postgresql://agent:hunter2/x@127.0.0.1:{port}/news",
        "postgresql://agent:hunter2%zz@127.0.0.1:{port}/news",
        "mysql://agent:hunter2@127.0.0.1:{port}/news",
        "hunter2",
    ],
)
async def test_a_wrong_address_names_its_variable_and_never_the_password(uri):
    message = await refusal(Settings(postgres_uri=uri.format(port=free_port())))

    assert "POSTGRES_CHECKPOINTER_URI" in message and "hunter2" not in message


async def test_an_unusable_data_folder_is_named(tmp_path):
    (tmp_path / "news-agent.sqlite").write_text("This is not a database, but it is somebody's.")

    for folder in (tmp_path, tmp_path / "news-agent.sqlite" / "inside"):
        assert "NEWS_AGENT_DATA_DIR" in await refusal(Settings(data_dir=folder))
    assert (tmp_path / "news-agent.sqlite").read_text().endswith("somebody's.")


@pytest.mark.parametrize("table", metadata.sorted_tables, ids=str)
def test_erasing_a_user_reaches_every_table(table):
    def is_reached(table):
        parents = [key.column.table for key in table.foreign_keys if key.ondelete == "CASCADE"]
        return "user_id" in table.c or any(map(is_reached, parents))

    assert is_reached(table)


async def test_sqlite_syncs_every_commit(tmp_path):
    async with open_store(Settings(data_dir=tmp_path)) as store:
        level = await store.write(lambda tx: tx.execute(text("PRAGMA synchronous")).scalar())
    assert level == 2  # FULL
