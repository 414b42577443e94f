import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import click

from news_agent.cli.options import (
    Command,
    Display,
    Target,
    display_options,
    json_option,
    question_from,
    research_options,
    target_options,
)
from news_agent.cli.plain import note, say
from news_common.text import one_line

if TYPE_CHECKING:
    from news_agent.contract.watches import Watch

_EVERY = "An interval such as 1h, or a cron line in --timezone."
_id_argument = click.argument("watch_id", metavar="WATCH")
_webhook_option = click.option("--webhook", metavar="URL", help="Send each report there, signed.")
_topic_option = click.option(
    "--topic", "topics", multiple=True, help="Make it a digest. Repeat it, up to ten times."
)
_channel_option = click.option(
    "--channel", "channels", multiple=True, help="Send each report there. See `watch channels`."
)


@click.group()
def watch() -> None:
    """Keep up with a question, and hear only what changed.

    Checks come on schedule while `news-agent serve` runs. `run` makes one now.
    """


def _action(name: str) -> Callable[[Command], click.Command]:
    def register(command: Command) -> click.Command:
        return watch.command(name)(json_option(target_options(command)))

    return register


@_action("add")
@click.argument("question", nargs=-1)
@click.option("--every", default="1d", show_default=True, help=_EVERY)
@_topic_option
@_channel_option
@_webhook_option
@research_options
def add(question: tuple[str, ...], as_json: bool, target: Target, **options: Any) -> None:
    """Start watching a question, or with --topic a digest of several."""
    query = None if options["topics"] and not question else question_from(question)
    _show(target, as_json, "create_watch", query=query, **options)


@_action("list")
def list_(as_json: bool, target: Target) -> None:
    """List the watches."""
    from news_agent.cli.connection import all_items, connect
    from news_agent.cli.views import print_json

    with connect(target) as client:
        watches = list(all_items(client.list_watches))
    if not watches:
        note("There are no watches yet.")
    for one in watches:
        if as_json:
            print_json(one)
        else:
            say(f"{one.id}  {_next_check(one):<21}  {one.every:<4}  {one_line(one.query, 60)}")


@_action("show")
@_id_argument
def show(watch_id: str, as_json: bool, target: Target) -> None:
    """Show a watch, with its feed and its webhook's secret."""
    _show(target, as_json, "get_watch", watch_id)


@watch.command()
@_id_argument
@click.option("--as-of", metavar="YYYY-MM-DD", help="Treat this date as today.")
@display_options
@target_options
def run(watch_id: str, as_of: str | None, display: Display, target: Target) -> None:
    """Check now. The exit code is 5 if nothing has changed."""
    from news_agent.cli.choose_view import view_for
    from news_agent.cli.connection import connect
    from news_agent.cli.turns import Turn, exit_code

    with connect(target) as client:
        ended = Turn(client, view_for(display), client.check_watch(watch_id, as_of)).finish()
    sys.exit(exit_code(ended))


@_action("story")
@_id_argument
@click.option("--output", "-o", metavar="FILE", help="A file, such as story.pdf.")
def story(watch_id: str, output: str | None, as_json: bool, target: Target) -> None:
    """Show the story so far, or save it as a file."""
    from news_agent.cli.connection import connect
    from news_agent.cli.files import format_named, save
    from news_agent.cli.views import print_json

    with connect(target) as client:
        if output:
            download = client.export_story(watch_id, format_named(Path(output).suffix))
            note(f"Saved {save(download, output)}.")
        elif as_json:
            print_json(client.watch_story(watch_id))
        else:
            say(client.watch_story(watch_id).text)


@_action("channels")
def channels(as_json: bool, target: Target) -> None:
    """List the channels to which a watch can send its reports."""
    from news_agent.cli.connection import connect
    from news_agent.cli.views import print_json

    with connect(target) as client:
        listed = client.list_channels().items
    if not listed:
        note("The operator has defined no channels (NEWS_AGENT_CHANNELS).")
    for one in listed:
        if as_json:
            print_json(one)
        else:
            say(f"{one.name:<24}{one.description}")


@_action("change")
@_id_argument
@click.option("--query", help="The question.")
@click.option("--every", help=_EVERY)
@_topic_option
@_channel_option
@_webhook_option
@research_options
def change(watch_id: str, as_json: bool, target: Target, **options: Any) -> None:
    """Change what is given. Empty text, as in --webhook '', clears it, as does --days 0."""
    fields = {
        name: list(filter(None, value)) if isinstance(value, tuple) else value or None
        for name, value in options.items()
        if value not in (None, ())
    }
    if not fields:
        raise click.UsageError("Give something to change, such as --every 6h.")
    _show(target, as_json, "change_watch", watch_id, **fields)


@_action("pause")
@_id_argument
def pause(watch_id: str, as_json: bool, target: Target) -> None:
    """Stop the scheduled checks."""
    _show(target, as_json, "change_watch", watch_id, paused=True)


@_action("resume")
@_id_argument
def resume(watch_id: str, as_json: bool, target: Target) -> None:
    """Start the scheduled checks again."""
    _show(target, as_json, "change_watch", watch_id, paused=False)


@_action("revoke-feed")
@_id_argument
def revoke_feed(watch_id: str, as_json: bool, target: Target) -> None:
    """Give the feed a new address."""
    _show(target, as_json, "revoke_feed", watch_id)


@watch.command()
@_id_argument
@target_options
def delete(watch_id: str, target: Target) -> None:
    """Delete a watch. Its past reports stay in its thread."""
    from news_agent.cli.connection import connect

    with connect(target) as client:
        client.delete_watch(watch_id)
    note(f"Deleted {watch_id}.")


def _show(target: Target, as_json: bool, method: str, /, *arguments: str, **options: Any) -> None:
    """Call the client's `method`, and print the watch that it returns."""
    from news_agent.cli.connection import connect, service_url
    from news_agent.cli.views import print_json

    with connect(target) as client:
        one: Watch = getattr(client, method)(*arguments, **options)
    if not service_url(target):
        # This command's own service, and so its port, ends here.
        one = one.model_copy(update={"feed_url": urlsplit(one.feed_url).path})
        note("Scheduled checks and the feed need `news-agent serve` to be running.")
    if as_json:
        print_json(one)
        return
    lines = {
        "Watch": one.id,
        "Question": one_line(one.query, 200),
        "Topics": ", ".join(one.topics),
        "Channels": ", ".join(one.channels),
        "Every": f"{one.every} ({one.timezone})",
        "Next check": _next_check(one),
        "Feed": one.feed_url,
        "Webhook": one.webhook,
        "Secret": one.webhook_secret,
    }
    for label, value in lines.items():
        if value:
            say(f"{label:<12}{value}")


def _next_check(one: "Watch") -> str:
    if one.next_check_at is None:
        return "paused"
    return f"{one.next_check_at.astimezone(ZoneInfo(one.timezone)):%Y-%m-%d %H:%M %Z}"
