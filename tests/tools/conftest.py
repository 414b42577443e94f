import socket
import sys
from pathlib import Path

import pytest

from tests.support.processes import Process, free_port, wait_until

OTHER_SERVER = str(Path(__file__).with_name("other_server.py"))


def start_other_server(port):
    process = Process([sys.executable, OTHER_SERVER, str(port)], {})

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until(listening, 90, "the MCP server")
    return process


@pytest.fixture(scope="package")
def other_uri():
    port = free_port()
    with start_other_server(port):
        yield f"http://127.0.0.1:{port}/mcp"
