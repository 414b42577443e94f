import inspect
import subprocess
import sys
from typing import get_args, get_origin, get_type_hints

import news_agent

SERVICE_LIBRARIES = {"langgraph", "langchain_core", "fastapi", "sqlalchemy", "openai", "mcp"}


def loaded_by(code):
    listing = "\nimport sys; print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", code + listing], capture_output=True, check=True)
    return set(ran.stderr.decode().split())


def test_the_client_loads_none_of_the_service():
    loaded = loaded_by("from news_agent import AsyncClient, Client, Page, TokenEvent, Usage, Watch")
    assert "httpx" in loaded
    assert not loaded & SERVICE_LIBRARIES


def test_help_loads_nothing_slow():
    loaded = loaded_by(
        "from news_agent.cli.main import main\n"
        "for name in main.commands: main([name, '--help'], standalone_mode=False)"
    )
    assert "click" in loaded
    assert not loaded & {*SERVICE_LIBRARIES, "pydantic", "httpx", "rich", "prompt_toolkit"}


def test_every_public_name_can_be_imported():
    assert {"Client", "AsyncClient", "create_app", "run_research"} <= set(news_agent.__all__)
    assert all(getattr(news_agent, name) for name in news_agent.__all__)


def our_classes_in(hint):
    parts = get_args(hint)
    if get_origin(hint) is None and inspect.isclass(hint) and hint.__module__.startswith("news_"):
        if hasattr(hint, "model_fields"):
            parts = [field.annotation for field in hint.model_fields.values()]
        else:
            parts = get_type_hints(hint).values()
        yield hint.__name__.partition("[")[0]
    for part in parts:
        yield from our_classes_in(part)


def test_every_class_that_the_client_hands_out_is_exported():
    methods = [
        getattr(news_agent.Client, name) for name in dir(news_agent.Client) if name[0] != "_"
    ]
    hints = [news_agent.Event, *(get_type_hints(method)["return"] for method in methods)]
    held = {name for hint in hints for name in our_classes_in(hint)}
    assert {"Page", "StepUsage", "ThreadSummary"} <= held <= set(news_agent.__all__)


def test_what_only_our_own_commands_need_is_not_public():
    assert list(inspect.signature(news_agent.create_app).parameters) == ["settings"]
    assert [name for name in vars(news_agent.Client()) if name[0] != "_"] == ["url"]


def test_both_clients_have_the_same_methods():
    def methods(client):
        names = {name for name in dir(client) if name[0] != "_"} - {"close", "aclose"}
        return {name: inspect.signature(getattr(client, name)).parameters for name in names}

    assert methods(news_agent.Client) == methods(news_agent.AsyncClient)
