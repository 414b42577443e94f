"""Fails when LangGraph or Procrastinate changes the insides that fencing relies on."""

import inspect
import re
import sqlite3

import pytest
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from procrastinate import worker
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager

from news_agent.store import checkpoints
from news_agent.store.postgres import jobs


def tables(pattern, statements):
    return set(re.findall(rf"{pattern}\s+(\w+)", " ".join(statements)))


@pytest.mark.parametrize(
    ("recorder", "deletion"),
    [
        (checkpoints.PostgresRecorder, [checkpoints.POSTGRES_DELETE]),
        (checkpoints.SqliteRecorder, checkpoints.SQLITE_DELETE),
    ],
)
def test_a_saver_writes_through_our_cursor_to_the_tables_that_we_erase(recorder, deletion):
    saver, checkpoint = recorder(), empty_checkpoint()
    checkpoint["channel_values"], checkpoint["channel_versions"] = {"notes": ["a"]}, {"notes": "1"}
    config = {"configurable": {"thread_id": "t", "checkpoint_ns": ""}}

    config = saver.put(config, checkpoint, {}, {"notes": "1"})
    written = saver.take()
    saver.put_writes(config, [("notes", ["b"])], "task")
    written += saver.take()

    assert tables("INTO", [sql for sql, _ in written]) == tables("DELETE FROM", deletion)


def test_the_values_of_a_checkpoint_are_one_statement_with_a_place_for_each():
    saver, checkpoint = checkpoints.PostgresRecorder(), empty_checkpoint()
    versions = checkpoint["channel_versions"] = dict.fromkeys("abc", "1")
    checkpoint["channel_values"] = {name: [name] for name in versions}

    saver.put({"configurable": {"thread_id": "t", "checkpoint_ns": ""}}, checkpoint, {}, versions)

    (sql, row), _ = saver.take()
    assert sql.count("%s") == len(row) == 18


def test_the_savers_have_no_table_that_we_do_not_know():
    created = tables("CREATE TABLE IF NOT EXISTS", PostgresSaver.MIGRATIONS)
    erased = tables("DELETE FROM", [checkpoints.POSTGRES_DELETE])
    assert created == {*erased, "checkpoint_migrations"}

    connection = sqlite3.connect(":memory:")
    listing = "SELECT name FROM sqlite_master WHERE type = 'table'"
    checkpoints.sqlite_reader(connection).setup()
    assert not connection.execute(listing).fetchall()
    SqliteSaver(connection).setup()
    created = {name for (name,) in connection.execute(listing)}
    connection.close()
    assert created == tables("DELETE FROM", checkpoints.SQLITE_DELETE)


def test_the_worker_calls_only_the_managers_methods_that_we_have_considered():
    called = set(re.findall(r"job_manager\.(\w+)", inspect.getsource(worker)))
    replaced = {name for name in vars(jobs.Manager) if name in vars(JobManager) and name[0] != "_"}
    # Our task has no retry, and the intervals of the other two never come round.
    assert called == replaced | {"retry_job", "update_heartbeat", "list_jobs_to_abort_async"}
    for name in replaced:
        ours, theirs = (inspect.signature(getattr(c, name)) for c in (jobs.Manager, JobManager))
        assert list(ours.parameters) == list(theirs.parameters)


@pytest.mark.parametrize("table", [jobs.JOBS, jobs.WORKERS])
def test_procrastinates_tables_have_the_columns_that_we_read(table):
    definition = SchemaManager.get_schema().partition(f"CREATE TABLE {table.name}")[2]
    columns = re.findall(r"^\s+(\w+) ", definition.partition(");")[0], re.MULTILINE)
    assert set(table.c.keys()) <= set(columns)
