"""Everything that the drill runs against, on loopback."""

import itertools
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psycopg

from benchmarks.drill.model import FlakyModel
from benchmarks.drill.replicas import Replica
from tests.support import stories
from tests.support.agent import ToolsServer
from tests.support.gateway import SECRET, Gateway
from tests.support.postgres import LocalServer
from tests.support.processes import free_port
from tests.support.web import Reply, Web

REPLICAS = 3


def key_of(user):
    return f"the-drill-key-of-{user}"


class Cluster(ExitStack):
    def __init__(self, users, random, settings, *, fenced=True):
        super().__init__()
        self.every_replica = []
        self._fenced = fenced
        self._numbers = itertools.count(1)
        try:
            self._start(users, random, settings)
        except BaseException:
            self.close()
            raise

    def _start(self, users, random, settings):
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._web = self.enter_context(Web([stories.strike()]))
        self.silent_receiver = self._web.route("/silent", Reply(delay=15))
        self.model = self.enter_context(FlakyModel(random))
        self.start_tools()
        self.postgres = self.enter_context(LocalServer(durable=True))
        self._settings = settings | self.model.env | self.tools.env
        self._settings |= {
            "POSTGRES_CHECKPOINTER_URI": self.postgres.uri,
            "NEWS_AGENT_GATEWAY_SECRET": SECRET,
            "NEWS_AGENT_WEBHOOK_ALLOW_NETWORKS": "127.0.0.0/8",
            # Never reached, but every model call then goes through the shared ledger.
            "NEWS_AGENT_DAILY_TOKEN_ALLOWANCE": 10**9,
            "NEWS_AGENT_DATA_DIR": self._folder,
            "NEWS_AGENT_LOG_FORMAT": "json",
            "NEWS_AGENT_LOG_LEVEL": "warning",
            "NEWS_AGENT_KEEPALIVE_SECONDS": 2,
        }
        # They start together on an empty database, which they must migrate once.
        self.replicas = [self._start_replica(free_port()) for _ in range(REPLICAS)]
        for part in (self.tools, *self.replicas):
            part.ready()
        ports = [replica.port for replica in self.replicas]
        keys = {user: key_of(user) for user in users}
        self.gateway = self.enter_context(Gateway(ports, keys)).ready()

    def start_tools(self, port=None):
        self.tools = self.enter_context(ToolsServer(self._web.env(self._folder / "cache"), port))

    def replace(self, ended):
        new = self._start_replica(ended.port)
        self.replicas[self.replicas.index(ended)] = new
        new.ready()

    def connect(self):
        return psycopg.connect(self.postgres.uri, autocommit=True)

    def _start_replica(self, port):
        name = f"replica-{next(self._numbers)}"
        replica = Replica(name, port, self._settings, self._folder, fenced=self._fenced)
        self.every_replica.append(replica)
        self.callback(replica.end)
        return replica
