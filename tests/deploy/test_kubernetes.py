"""The manifests, built with the manual's overlay. No cluster is involved."""

import re
import shutil
import subprocess

import pytest
import yaml

from mcp_tools.settings import Settings as ToolsSettings
from news_agent.settings import Settings
from tests.support.gateway import ROOT, TOOLS_PATH
from tests.support.processes import free_port

SECRETS = {
    "POSTGRES_CHECKPOINTER_URI": "postgresql://news@db/news",
    "NEWS_GATEWAY_SECRET": "the-secret-of-the-gateway",
    "NEWS_TOOLS_TOKEN": "the-token-of-the-tools",
    "NEWS_GATEWAY_KEYS": "analyst:the-key-of-the-analyst",
}


@pytest.fixture(scope="module")
def built(tools, tmp_path_factory):
    """The objects, by kind and then by name."""
    folder = tmp_path_factory.mktemp("kubernetes")
    shutil.copytree(ROOT / "deploy", folder / "deploy")
    [overlay] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/kubernetes.md").read_text(), re.S)
    (folder / "production").mkdir()
    (folder / "production/kustomization.yaml").write_text(overlay)
    objects = {}
    text = subprocess.check_output([tools / "kustomize", "build", folder / "production"])
    for item in yaml.safe_load_all(text):
        objects.setdefault(item["kind"], {})[item["metadata"]["name"]] = item
    return objects


def pod(built, name):
    return built["Deployment"][name]["spec"]["template"]


def environment(built, name):
    """What the kubelet would give the container."""
    [container] = pod(built, name)["spec"]["containers"]
    env = dict(built["ConfigMap"][container["envFrom"][0]["configMapRef"]["name"]]["data"])
    for variable in container["env"]:
        match variable:
            case {"value": text}:
                value = re.sub(r"\$\((\w+)\)", lambda found: env[found[1]], text)
            case {"valueFrom": {"secretKeyRef": {"key": key}}}:
                value = SECRETS[key]
            case _:
                value = built["Deployment"][name]["metadata"]["namespace"]
        env[variable["name"]] = value
    return env


def test_every_pod_is_confined_and_behind_one_service(built):
    selectors = [service["spec"]["selector"] for service in built["Service"].values()]
    assert len(built["Deployment"]) == 4
    for name in built["Deployment"]:
        template = pod(built, name)
        assert sum(s.items() <= template["metadata"]["labels"].items() for s in selectors) == 1
        assert template["spec"]["enableServiceLinks"] is False
        context = template["spec"]["containers"][0]["securityContext"]
        assert (context["runAsNonRoot"], context["readOnlyRootFilesystem"]) == (True, True)
    assert built["Deployment"].keys() - built["NetworkPolicy"].keys() == {"news-agent-gateway"}


def test_the_programs_accept_their_settings_and_share_their_secrets(built):
    agent = Settings.load(environment(built, "news-agent-replicas"))
    tools = ToolsSettings.load(environment(built, "news-agent-tools"))
    assert agent.gateway_secret.get_secret_value() == SECRETS["NEWS_GATEWAY_SECRET"]
    assert agent.groups_header == "X-User-Groups"
    assert tools.token.get_secret_value() == SECRETS["NEWS_TOOLS_TOKEN"]
    callback = environment(built, "news-agent-sign-in")["OAUTH2_PROXY_REDIRECT_URL"]
    assert callback == f"{agent.public_url}/oauth2/callback"


def test_the_gateway_accepts_its_files_and_settings(built, tmp_path):
    volume = pod(built, "news-agent-gateway")["spec"]["volumes"][0]
    for name, text in built["ConfigMap"][volume["configMap"]["name"]]["data"].items():
        (tmp_path / name).write_text(text)
    env = environment(built, "news-agent-gateway")
    for name in ("NEWS_GATEWAY_REPLICAS", "NEWS_GATEWAY_SIGN_IN"):
        service, namespace, *_ = env[name].split(".")
        [port] = built["Service"][service]["spec"]["ports"]
        assert (namespace, env[name].rpartition(":")[2]) == ("news", str(port["port"]))
    env |= {"PATH": TOOLS_PATH, "TMPDIR": str(tmp_path), "NEWS_GATEWAY_RESOLVER": "127.0.0.1"}
    env["NEWS_GATEWAY_LISTEN"] = f"127.0.0.1:{free_port()}"
    subprocess.run(["sh", tmp_path / "gateway.sh", "-t"], env=env, check=True)
