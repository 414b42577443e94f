import itertools
import sys
from typing import TYPE_CHECKING

import click

from news_agent.cli.options import Display, Target, json_option, target_options
from news_agent.cli.plain import note, say
from news_common.text import one_line

if TYPE_CHECKING:
    from news_agent.client import Client
    from news_agent.contract.records import ThreadSummary


@click.command()
@click.argument("action", type=click.Choice(["list", "show", "reopen", "delete"]), default="list")
@click.argument("thread", required=False)
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="For list.")
@json_option
@target_options
def threads(action: str, thread: str | None, limit: int, as_json: bool, target: Target) -> None:
    """List, show, reopen or delete conversations.

    `show` and `reopen` take the latest one unless THREAD is given.
    """
    from news_agent.cli.choose_view import view_for
    from news_agent.cli.connection import all_items, connect
    from news_agent.cli.conversation import Conversation

    if action == "delete" and not thread:
        raise click.UsageError("Name the thread to delete.")
    with connect(target) as client:
        if action == "list":
            _list(list(itertools.islice(all_items(client.list_threads), limit)), as_json)
            return
        found = client.get_thread(thread or _latest(client))
        view = view_for(Display(as_json))
        if action == "show":
            for message in found.messages:
                view.message(message)
        elif action == "reopen":
            sys.exit(Conversation(client, view, {"thread_id": found.id}).hold(target))
        else:
            client.delete_thread(found.id)
            note(f"Deleted “{one_line(found.title, 70)}”.")


def _latest(client: "Client") -> str:
    for summary in client.list_threads(limit=1).items:
        return summary.id
    raise click.UsageError("There are no conversations yet.")


def _list(summaries: "list[ThreadSummary]", as_json: bool) -> None:
    from news_agent.cli.views import print_json

    if not summaries:
        note("There are no conversations yet.")
    width = max((len(summary.id) for summary in summaries), default=0)
    for summary in summaries:
        if as_json:
            print_json(summary)
        else:
            used = f"{summary.updated_at.astimezone():%Y-%m-%d %H:%M}"
            say(f"{summary.id:<{width}}  {used}  {one_line(summary.title, 70)}")
