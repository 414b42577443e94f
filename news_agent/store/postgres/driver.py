"""A psycopg connection that holds back statements, to send them with the next that needs a reply.

A round trip costs more than most statements do. psycopg's pipeline mode would save them too, but
a client that freezes inside a pipeline keeps its locks: the server's idle timeout does not apply.
"""

from collections.abc import Iterable
from typing import Any, Self

import psycopg
from psycopg.abc import Params


class HoldingConnection(psycopg.AsyncConnection[Any]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.cursor_factory = _Cursor
        self.held: list[str] = []
        self.holding = False
        """While this is set, cursors hold their statements too."""

    def hold(self, sql: str, parameters: Params | None = None) -> None:
        if parameters is not None:
            sql = psycopg.AsyncClientCursor(self).mogrify(sql, parameters)
        self.held.append(sql)

    def release(self) -> bytes:
        script, self.held = "\n;".join(self.held), []
        return script.encode()

    async def flush(self) -> None:
        if self.held:
            await self.execute(self.release(), prepare=False)


class _Cursor(psycopg.AsyncCursor[Any]):
    connection: HoldingConnection

    async def execute(self, query: Any, params: Params | None = None, **options: Any) -> Self:
        connection = self.connection
        if not (connection.held or connection.holding):
            return await super().execute(query, params, **options)
        connection.hold(query, params)
        if not connection.holding:
            await super().execute(connection.release(), prepare=False)
            await self.set_result(-1)
        return self

    async def executemany(self, query: Any, params_seq: Iterable[Params], **_: Any) -> None:
        for params in params_seq:
            self.connection.hold(query, params)
