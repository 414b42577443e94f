"""Read what an agent tells its operator."""

import json
import subprocess
import sys
from collections import Counter

from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import clean_env

ALLOWANCE = 50_000
SECRETS = {
    "OPENAI_API_KEY": "sk-hidden-model-key",
    "TAVILY_API_KEY": "tvly-hidden-search-key",
    "NEWS_AGENT_ADMIN_TOKEN": "hidden-admin-token",
}


def python(code, folder, **settings):
    (folder / "program.py").write_text(code)
    argv, env = [sys.executable, "program.py"], clean_env(settings)
    return subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, timeout=90)


def log_lines(process, **fields):
    whole_lines = process.output.rpartition("\n")[0].splitlines()
    lines = [json.loads(line) for line in whole_lines if line.startswith("{")]
    return [line for line in lines if fields.items() <= line.items()]


def scrape(client):
    """Each sample by `name label=value …`, without the prefix that all share."""
    samples = Counter()
    for family in text_string_to_metric_families(client.get("/metrics").text):
        for sample in family.samples:
            labels = [f"{name}={value}" for name, value in sorted(sample.labels.items())]
            samples[" ".join([sample.name.removeprefix("news_agent_"), *labels])] = sample.value
    return samples
