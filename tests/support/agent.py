"""A real `news-agent serve` and a real `news-tools --http`, and a plain way to talk to them."""

import json
import os
import sys
import tempfile
import uuid
from pathlib import Path

import httpx

from tests.support.processes import Process, command, free_port

# Nothing listens here, so a service that is given no web cannot reach a real provider.
_NO_WEB = {"NEWS_TOOLS_PROVIDERS": "tavily", "NEWS_TOOLS_TAVILY_URL": "http://127.0.0.1:9"}


class ToolsServer(Process):
    def __init__(self, settings, port=None):
        self.port = port or free_port()
        self.env = {"MCP_URI": f"http://127.0.0.1:{self.port}/mcp"}
        argv = [command("news-tools"), "--http", "--port", str(self.port)]
        super().__init__(argv, _NO_WEB | settings)

    def ready(self):
        return self.wait_for_url(f"http://127.0.0.1:{self.port}/healthz")


class Agent(Process):
    """On SQLite in a folder of its own, unless the settings say otherwise."""

    def __init__(self, settings, port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._data = tempfile.TemporaryDirectory()
        self.data_dir = Path(self._data.name)
        own = {"NEWS_AGENT_DATA_DIR": self._data.name, "NEWS_TOOLS_CACHE_DIR": self._data.name}
        self.settings = _NO_WEB | own | settings
        super().__init__([command("news-agent"), "serve", "--port", str(self.port)], self.settings)

    def _start(self, argv, env):
        # Benchmarks measure a process of its own, and only a new interpreter reads PYTHONPATH.
        if "pytest" not in sys.modules or "PYTHONPATH" in self.settings or os.name != "posix":
            return super()._start(argv, env)
        from tests.support.forks import Fork

        return Fork(argv[1:], env, self._folder.name, self._log)

    def ready(self):
        return self.wait_for_url(f"{self.url}/readyz")

    def user(self, name=None):
        return User(self.url, name or f"user-{uuid.uuid4().hex[:8]}")

    def __exit__(self, *details):
        super().__exit__(*details)
        self._data.cleanup()


class User(httpx.Client):
    """An HTTP client that sends one user's id."""

    def __init__(self, url, name):
        # Plain HTTP only, and loading the certificate store is slow.
        super().__init__(
            base_url=url, headers={"X-User-Id": name}, timeout=60, trust_env=False, verify=False
        )
        self.name = name

    def ask(self, query, thread_id="t", **fields):
        body = {"query": query, "thread_id": thread_id} | fields
        return Log.of_reply(self.post("/v1/runs", json=body))

    def start(self, query, thread_id="t", **fields):
        """The id of a run that goes on in the background."""
        body = {"query": query, "thread_id": thread_id, "reply": "background"} | fields
        return self.post("/v1/runs", json=body).raise_for_status().json()["id"]

    def follow(self, run_id, after=0):
        return Log.of_reply(self.get(f"/v1/runs/{run_id}/events", params={"after": after}))


class Log(list):
    """The events of one stream."""

    @classmethod
    def of_reply(cls, reply):
        assert reply.is_success, reply.text
        return cls(json.loads(line) for line in reply.content.splitlines() if line.strip())

    def of(self, kind):
        return [event for event in self if event["type"] == kind]

    def node(self, name):
        return "\n".join(e["node_output"] for e in self.of("node") if e["node_name"] == name)

    @property
    def run_id(self):
        return self[0]["run_id"]

    @property
    def status(self):
        return self[-1]["status"]

    @property
    def answer(self):
        assert self.of("answer"), self.of("error") or self
        return self.of("answer")[0]["answer"]

    @property
    def text(self):
        return self.answer["text"]

    @property
    def error(self):
        [error] = self.of("error")
        return error

    @property
    def warnings(self):
        return [event["code"] for event in self.of("warning")]

    @property
    def streamed(self):
        """The tokens since the last reset."""
        text = ""
        for event in self:
            text = "" if event["type"] == "reset" else text + event.get("text", "")
        return text
