"""While a secret is rotated, its old and its new value both work. Each comes from a file."""

import base64
import os

from standardwebhooks import Webhook

from tests.support.agent import Agent, ToolsServer
from tests.support.processes import wait_until
from tests.support.web import Reply


def test_old_and_new_secrets_are_accepted_and_no_other(tmp_path, web):
    def in_files(*names):
        files = {}
        for name in (name + end for name in names for end in ("", "_OLD")):
            secrets[name] = "whsec_" + base64.b64encode(os.urandom(24)).decode()
            files[f"{name}_FILE"] = tmp_path / name
            files[f"{name}_FILE"].write_text(secrets[name] + "\n")
        return files

    def statuses(name, url, header, prefix=""):
        values = secrets[name], secrets[f"{name}_OLD"], "wrong"
        return [http.get(url, headers={header: prefix + value}).status_code for value in values]

    secrets = {}
    gateway, admin, webhook = (
        f"NEWS_AGENT_{name}" for name in ("GATEWAY_SECRET", "ADMIN_TOKEN", "WEBHOOK_SECRET")
    )
    settings = in_files(gateway, admin, webhook) | {
        "NEWS_AGENT_WEBHOOK_ALLOW_NETWORKS": "127.0.0.0/8",
        "NEWS_AGENT_PORT": "tcp://127.0.0.1:8080",
    }
    with (
        ToolsServer(in_files("NEWS_TOOLS_TOKEN")) as tools,
        Agent(
            settings | tools.env | {"NEWS_TOOLS_TOKEN": secrets["NEWS_TOOLS_TOKEN_OLD"]}
        ) as agent,
        agent.ready().user() as http,
    ):
        uri = tools.ready().env["MCP_URI"]
        assert statuses("NEWS_TOOLS_TOKEN", uri, "Authorization", "Bearer ") == [405, 405, 401]
        assert statuses(gateway, "/v1/runs", "X-Gateway-Secret") == [200, 200, 401]
        http.headers["X-Gateway-Secret"] = secrets[gateway]
        assert statuses(admin, "/admin/audit", "Authorization", "Bearer ") == [200, 200, 401]
        http.ask("Hello", webhook=web.route("/hook", Reply("")))
        (delivery,) = wait_until(lambda: web.requests)
    for name in (webhook, f"{webhook}_OLD"):
        assert Webhook(secrets[name]).verify(delivery.body, dict(delivery.headers))
