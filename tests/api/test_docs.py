"""The manual and the OpenAPI document say what the service does."""

import re
import subprocess
from pathlib import Path
from typing import get_args

import jsonschema
import pytest

from news_agent.contract.errors import ErrorCode, WarningCode
from news_agent.contract.events import EventType
from news_agent.contract.requests import RunRequest
from tests.api.calls import QUESTION, events

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = "".join((DOCS / f"{page}.md").read_text("utf-8") for page in ("api", "openai", "mcp"))
EXAMPLES = re.findall(r"```(sh|python)\n(.*?)```", MANUAL, re.DOTALL)


@pytest.mark.parametrize(("language", "code"), EXAMPLES, ids=[kind for kind, _ in EXAMPLES])
def test_each_example_prints_a_cited_answer(language, code, agent, news, capfd):
    code = code.replace("http://127.0.0.1:8080", agent.url)
    if language == "sh":
        subprocess.run(code, shell=True, check=True, timeout=60)
    else:
        exec(code, {})
    assert re.search(r"Port Veldra.*\[\d+\]", capfd.readouterr().out)


def test_the_manual_names_every_field_event_and_error():
    names = [*RunRequest.model_fields, *get_args(EventType), *ErrorCode, *WarningCode]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_real_events_and_problems_fit_the_openapi_document(api):
    document = api.get("/openapi.json").json()
    responses = document["paths"]["/v1/runs"]["post"]["responses"]
    event = responses["200"]["content"]["application/x-ndjson"]["x-itemSchema"]
    problem = responses["4XX"]["content"]["application/problem+json"]["schema"]

    def fits(value, schema):
        return jsonschema.Draft202012Validator({**document, **schema}).is_valid(value)

    assert all(fits(each, event) for each in events(api.post("/v1/runs", json={"query": QUESTION})))
    assert not fits({"type": "token"}, event)
    assert fits(api.post("/v1/runs", json={}).json(), problem)
    references = re.findall(r"#/components/schemas/([\w.-]+)", str(document))
    assert set(references) <= document["components"]["schemas"].keys()
