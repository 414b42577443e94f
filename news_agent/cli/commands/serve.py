import json
from typing import TYPE_CHECKING

import click

from news_agent.cli.options import demo_option
from news_agent.cli.plain import say

if TYPE_CHECKING:
    from news_agent.settings import Settings


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="0 picks a free one.  [default: 8080]")
@demo_option
def serve(host: str | None, port: int | None, demo: bool) -> None:
    """Serve the HTTP API."""
    from news_agent.cli.local import local_settings

    settings = local_settings(demo=demo, serving=True, host=host, port=port)

    from news_agent.api import server

    server.serve(settings, lambda url: say(_welcome(url, settings, demo)))


def _welcome(url: str, settings: "Settings", demo: bool) -> str:
    if settings.has_model:
        mode = f"answers are written by {settings.main_model}"
    else:
        mode = "extractive, quoting the sources (OPENAI_API_KEY or OPENAI_BASE_URL adds a model)"
    if demo:
        news = "the bundled demo archive, in which everything is fictional"
        question = "What is happening with the strike at Port Halvern?"
    else:
        news = "live"
        question = "What is the latest on the world economy?"
    headers = "-H 'Content-Type: application/json'"
    if settings.gateway_secret:
        headers += " -H 'X-User-Id: me' -H \"X-Gateway-Secret: $NEWS_AGENT_GATEWAY_SECRET\""
    body = json.dumps({"user_id": "me", "thread_id": "1", "query": question})
    return (
        f"News Agent is listening on {url}\n"
        f"  Mode: {mode}\n"
        f"  News: {news}\n\n"
        "Ask it something:\n"
        f"  curl -N {url}/news-agent-async/ {headers} -d '{body}'\n"
    )
