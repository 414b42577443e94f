"""The real gateway: deploy/gateway.sh and deploy/nginx.conf on the local nginx."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.processes import Process, clean_env, free_port, wait_until

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "deploy" / "gateway.sh"
TOOLS = ROOT / ".tools"
"""Where .ci/run puts programs from conda-forge, among them the nginx that the stack runs."""
SECRET = "the-gateway-secret-of-the-tests"
SYSTEM_PATH = f"{os.environ['PATH']}:/usr/sbin"
TOOLS_PATH = f"{TOOLS}/sbin:{TOOLS}/bin:{SYSTEM_PATH}"


def has_nginx():
    return bool(shutil.which("nginx", path=TOOLS_PATH))


class Gateway(Process):
    """In front of replicas on these ports, which know `SECRET`. `keys` are by user."""

    def __init__(self, ports, keys, port=None, **settings):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._files = tempfile.TemporaryDirectory()
        Path(self._files.name).chmod(0o711)  # Started by root, nginx works as another user.
        own = {
            "PATH": TOOLS_PATH,
            "TMPDIR": self._files.name,
            "NEWS_GATEWAY_LISTEN": f"127.0.0.1:{self.port}",
            "NEWS_GATEWAY_SECRET": SECRET,
            "NEWS_GATEWAY_KEYS": ",".join(f"{user}:{key}" for user, key in keys.items()),
            "NEWS_GATEWAY_REPLICAS": ",".join(f"127.0.0.1:{port}" for port in ports),
        }
        self.settings = own | settings
        super().__init__(["sh", str(SCRIPT)], self.settings)

    def reload(self):
        argv, env = ["sh", str(SCRIPT), "-s", "reload"], clean_env(self.settings)
        return subprocess.run(argv, env=env, capture_output=True, text=True)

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
