import json
import shlex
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
    """Serve the HTTP API and the desk."""
    from news_agent.cli.local import local_settings

    settings = local_settings(demo=demo, serving=True, host=host, port=port)

    from news_agent.api import server

    server.serve(settings, lambda url: say(_welcome(url, settings)))


def _welcome(url: str, settings: "Settings") -> str:
    from news_common.environment import environment

    if settings.has_model:
        mode = f"answers are written by {settings.main_model}"
    else:
        mode = "extractive, quoting the sources (OPENAI_API_KEY or OPENAI_BASE_URL adds a model)"
    is_fiction = environment().get("NEWS_TOOLS_PROVIDERS") == "demo"
    news = "the bundled demo archive, in which everything is fictional" if is_fiction else "live"
    question = next(iter(settings.example_questions), "What is in the news?")
    desk = settings.link("/") if settings.public_url else f"{url}/"
    ways = "Ask it something:"
    # With a gateway secret, a browser that came straight here would be refused.
    if settings.desk and (settings.public_url or not settings.gateway_secret):
        ways = f"Open the desk in your browser:\n  {desk}\n\nOr ask from a terminal:"
    headers = "-H 'Content-Type: application/json'"
    if settings.gateway_secret:
        headers += " -H 'X-User-Id: me' -H \"X-Gateway-Secret: $NEWS_AGENT_GATEWAY_SECRET\""
    body = json.dumps({"user_id": "me", "thread_id": "1", "query": question})
    return (
        f"News Agent is listening on {url}\n"
        f"  Mode: {mode}\n"
        f"  News: {news}\n\n"
        f"{ways}\n"
        f"  curl -N {url}/news-agent-async/ {headers} -d {shlex.quote(body)}\n"
    )
