import subprocess
import sys

import news_agent

SERVICE_LIBRARIES = {"langgraph", "langchain_core", "fastapi", "sqlalchemy", "openai", "mcp"}


def loaded_by(code):
    listing = "\nimport sys; print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", code + listing], capture_output=True, check=True)
    return set(ran.stderr.decode().split())


def test_the_client_loads_none_of_the_service():
    loaded = loaded_by("from news_agent import AsyncClient, Client, TokenEvent")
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
