"""The real gateway: deploy/gateway.sh and deploy/nginx.conf on the local nginx."""

import os
import shutil
import socket
import tempfile
from pathlib import Path

from tests.support.processes import Process, free_port, wait_until

SCRIPT = Path(__file__).parents[2] / "deploy" / "gateway.sh"
SECRET = "the-gateway-secret-of-the-tests"


def has_nginx():
    return bool(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"))


class Gateway(Process):
    """In front of replicas on these ports, which know `SECRET`. `keys` are by user."""

    def __init__(self, ports, keys, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._files = tempfile.TemporaryDirectory()
        Path(self._files.name).chmod(0o711)  # Started by root, nginx works as another user.
        own = {
            "TMPDIR": self._files.name,
            "NEWS_GATEWAY_LISTEN": f"127.0.0.1:{self.port}",
            "NEWS_GATEWAY_SECRET": SECRET,
            "NEWS_GATEWAY_KEYS": ",".join(f"{user}:{key}" for user, key in keys.items()),
            "NEWS_GATEWAY_REPLICAS": ",".join(f"127.0.0.1:{port}" for port in ports),
        }
        super().__init__(["sh", str(SCRIPT)], own | settings)

    def ready(self):
        def listens():
            assert self.popen.poll() is None, f"The gateway ended:\n{self.output}"
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        wait_until(listens, what="the gateway")
        return self

    def __exit__(self, *details):
        super().__exit__(*details)
        self._files.cleanup()
