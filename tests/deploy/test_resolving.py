"""The gateway follows a replica to its new address, as Docker's and Kubernetes' DNS report it."""

import socket
import socketserver
import struct
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.deploy.exchanges import refusal, send
from tests.support.gateway import Gateway
from tests.support.processes import free_port, wait_until


class Dns(socketserver.BaseRequestHandler):
    """Answers every A query with the server's `address`, or that there is no such name."""

    def handle(self):
        query, transport = self.request
        address = self.server.address
        records = b""
        if address and query.endswith(b"\0\1\0\1"):
            records = struct.pack("!HHHIH", 0xC00C, 1, 1, 600, 4) + socket.inet_aton(address)
        header = struct.pack("!5H", 0x8180 if address else 0x8183, 1, bool(records), 0, 0)
        transport.sendto(query[:2] + header + query[12:] + records, self.client_address)


class Replica(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response_only(204)
        self.end_headers()


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.mark.usefixtures("tools")
def test_a_replica_is_found_when_it_starts_and_when_it_moves():
    port = free_port()
    with serving(socketserver.UDPServer(("127.0.0.1", 0), Dns)) as dns:
        dns.address = None
        settings = {
            "NEWS_GATEWAY_REPLICAS": f"agent-1:{port}",
            "NEWS_GATEWAY_RESOLVER": f"127.0.0.1:{dns.server_address[1]}",
        }
        with Gateway([], {"analyst": "the-key-of-the-analyst"}, **settings) as gateway:
            assert refusal(send(gateway.ready(), "GET", "/readyz")) == (502, "service_unavailable")
            for dns.address in ("127.0.2.1", "127.0.2.2"):
                with serving(HTTPServer((dns.address, port), Replica)):
                    wait_until(lambda: send(gateway, "GET", "/readyz").status_code == 204)
