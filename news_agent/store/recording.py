"""LangGraph's savers commit each write by themselves; a fenced write must join our transaction.

So a saver is given a cursor that only records its statements, and we run them later.
"""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from langgraph.checkpoint.base import BaseCheckpointSaver


class Statement(NamedTuple):
    sql: str
    rows: list[Sequence[Any]]


class Recorder(BaseCheckpointSaver[str]):
    """Mixed in before a saver: call `put` or `put_writes`, then `take`."""

    def __init__(self) -> None:
        BaseCheckpointSaver.__init__(self)
        self._statements: list[Statement] = []

    def execute(self, sql: str, row: Sequence[Any]) -> None:
        self.executemany(sql, [row])

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if listed := list(rows):
            self._statements.append(Statement(sql, listed))

    def take(self) -> list[Statement]:
        taken, self._statements = self._statements, []
        return taken

    def recording(self, **_: object) -> AbstractContextManager[Any]:
        self._statements = []
        return nullcontext(self)
