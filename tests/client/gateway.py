"""A gateway on a real socket that misbehaves to order, before a service or on its own."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes


def reply(body, status=200, **headers):
    """Answer in the service's place, with bytes, a JSON object, or a list of chunks."""

    def act(handler):
        handler.begin(status, {name.replace("_", "-"): value for name, value in headers.items()})
        for chunk in [body] if isinstance(body, bytes | dict) else body:
            line = json.dumps(chunk).encode() + b"\n" if isinstance(chunk, dict) else chunk
            handler.wfile.write(line)

    return act


def bad_gateway(status=502):
    return reply(b"<html>nginx</html>", status)


def lose_the_reply(handler):
    """The service acts on the request, but the client never hears of it."""
    with handler.upstream() as response:
        response.read()


def cut_after(size):
    def act(handler):
        with handler.upstream() as response:
            headers = {k: v for k, v in response.headers.items() if k != "transfer-encoding"}
            handler.begin(response.status_code, headers)
            sent = 0
            for chunk in response.iter_raw():
                handler.wfile.write(chunk[: size - sent])
                if (sent := sent + len(chunk)) >= size:
                    return

    return act


forward = cut_after(10**9)


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        gateway = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        gateway.seen.append(Seen(self.command, self.path, self.headers, self.body))
        with suppress(ConnectionError):
            (gateway.script.pop(0) if gateway.script else gateway.otherwise)(self)

    do_GET = do_POST = do_DELETE = respond

    def begin(self, status, headers):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def upstream(self):
        headers = [(k, v.encode("latin-1")) for k, v in self.headers.items() if k != "Host"]
        return self.server.http.stream(self.command, self.path, headers=headers, content=self.body)


class Gateway(ThreadingHTTPServer):
    """Each request gets the next act of `script`, and then `otherwise`."""

    def __init__(self, *script, service="", otherwise=forward):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = list(script)
        self.otherwise = otherwise
        self.seen = []
        self.http = httpx.Client(base_url=service, trust_env=False, timeout=60, verify=False)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self.http.close()


def canned_run(status="queued", **fields):
    run = {"id": "r1", "thread_id": "t1", "kind": "chat", "query": "Any news?", "status": status}
    return run | {"created_at": "2026-01-01T00:00:00Z"} | fields


def canned_log(*events, status="succeeded"):
    numbered = [{"run_id": "r1", "seq": seq} | event for seq, event in enumerate(events, 1)]
    return [*numbered, {"type": "done", "status": status}]
