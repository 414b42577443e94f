"""Write and trim LangGraph's checkpoints inside our own transactions.

This is the only module that relies on the insides of LangGraph's savers: the method from which
each takes its cursor, and the names of its tables. `tests/store/test_libraries.py` fails when they
change.

A saver commits each write by itself, but a fenced write must share a transaction with the check of
its fence. So the saver is given a cursor that only records its statements, and we run them later.
"""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from sqlite3 import Connection as SqliteConnection
from typing import Any, NamedTuple

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver


class Statement(NamedTuple):
    sql: str
    row: Sequence[Any]


class Recorder(BaseCheckpointSaver[str]):
    """A saver whose `put` and `put_writes` leave their statements for `take` to collect."""

    def __init__(self) -> None:
        BaseCheckpointSaver.__init__(self)
        self._statements: list[Statement] = []

    def execute(self, sql: str, row: Sequence[Any]) -> None:
        self._statements.append(Statement(sql, row))

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._statements += [Statement(sql, row) for row in rows]

    def take(self) -> list[Statement]:
        taken, self._statements = self._statements, []
        return taken

    def recording(self, **_: object) -> AbstractContextManager[Any]:
        self._statements = []
        return nullcontext(self)


class PostgresRecorder(Recorder, PostgresSaver):
    _cursor = Recorder.recording  # type: ignore[assignment]

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Record one INSERT of all the rows. The saver counts on a pipeline, and we have none."""
        if rows := list(rows):
            places = f"({', '.join(['%s'] * len(rows[0]))})"
            self.execute(sql.replace(places, ", ".join([places] * len(rows))), [*chain(*rows)])


class SqliteRecorder(Recorder, SqliteSaver):
    cursor = Recorder.recording  # type: ignore[assignment]


def sqlite_reader(connection: SqliteConnection) -> SqliteSaver:
    """Make a saver that skips its set-up, which would commit the open transaction."""
    saver = SqliteSaver(connection)
    saver.is_setup = True
    return saver


# Every part of one statement sees the rows as they were before it, hence `>= head.id`.
POSTGRES_TRIM = """
WITH head AS (
    SELECT max(checkpoint_id) AS id FROM checkpoints
    WHERE thread_id = %(key)s AND checkpoint_ns = ''
), old_writes AS (
    DELETE FROM checkpoint_writes USING head WHERE thread_id = %(key)s AND checkpoint_id < head.id
), old_checkpoints AS (
    DELETE FROM checkpoints USING head WHERE thread_id = %(key)s AND checkpoint_id < head.id
)
DELETE FROM checkpoint_blobs
WHERE thread_id = %(key)s AND (checkpoint_ns, channel, version) NOT IN (
    SELECT checkpoint_ns, used.key, used.value
    FROM checkpoints, head, jsonb_each_text(checkpoint -> 'channel_versions') AS used
    WHERE thread_id = %(key)s AND checkpoint_id >= head.id
)
"""
POSTGRES_DELETE = """
WITH writes AS (DELETE FROM checkpoint_writes WHERE thread_id = ANY(%(keys)s)),
     blobs AS (DELETE FROM checkpoint_blobs WHERE thread_id = ANY(%(keys)s))
DELETE FROM checkpoints WHERE thread_id = ANY(%(keys)s)
"""

_SQLITE_HEAD = (
    "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = :key AND checkpoint_ns = ''"
)
SQLITE_DELETE = [
    f"DELETE FROM {table} WHERE thread_id = :key" for table in ("writes", "checkpoints")
]
SQLITE_TRIM = [f"{delete} AND checkpoint_id < ({_SQLITE_HEAD})" for delete in SQLITE_DELETE]
