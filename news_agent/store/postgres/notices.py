"""Changes travel between replicas by NOTIFY, as run ids only. One connection listens."""

import asyncio
import json
import secrets
from collections.abc import Callable

import psycopg
import structlog
from sqlalchemy import text

from news_agent.store.base import Changes, Transaction

log = structlog.get_logger()

_CHANNEL = "news_agent"
_NOTIFY = text(f"SELECT pg_notify('{_CHANNEL}', :notice)")
_IDS_PER_NOTICE = 200  # A payload must stay under 8,000 bytes.
_POLL_SECONDS = 1
_RECONNECT_SECONDS = 0.25


class Notices:
    def __init__(self, conninfo: str, publish: Callable[[Changes], None]) -> None:
        self._conninfo = conninfo
        self._publish = publish
        self._sender = secrets.token_hex(6)

    def send(self, tx: Transaction) -> None:
        """Tell the other replicas what the transaction changed, once it commits."""
        changes = tx.changes
        ids = list(changes.runs)
        for start in range(0, max(len(ids), int(changes.new_jobs)), _IDS_PER_NOTICE):
            notice = [self._sender, changes.new_jobs, ids[start : start + _IDS_PER_NOTICE]]
            tx.execute(_NOTIFY, {"notice": json.dumps(notice)})

    async def listen(self) -> None:
        while True:
            try:
                connection = await psycopg.AsyncConnection.connect(self._conninfo, autocommit=True)
                async with connection:
                    await connection.execute(f"LISTEN {_CHANNEL}")
                    self._publish(Changes(unknown=True))
                    async for notice in connection.notifies():
                        self._receive(notice.payload)
            except psycopg.Error as error:
                log.debug("listener_disconnected", error=type(error).__name__)
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def poll(self) -> None:
        """Have everyone look at the store each second: a notice is lost during a reconnection."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            self._publish(Changes(unknown=True))

    def _receive(self, payload: str) -> None:
        try:
            sender, new_jobs, run_ids = json.loads(payload)
            changes = Changes({run_id: [] for run_id in run_ids}, new_jobs)
        except (ValueError, TypeError):
            sender, changes = None, Changes(unknown=True)
        if sender != self._sender:
            self._publish(changes)
