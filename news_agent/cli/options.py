"""The flags that several commands share."""

import functools
import shlex
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, fields
from typing import Any

import click
from click.core import ParameterSource

from news_agent.contract.users import LOCAL_USER

Command = Callable[..., None]


@dataclass(frozen=True)
class Target:
    """Which service to talk to, and as whom."""

    url: str | None
    user: str
    headers: tuple[str, ...]
    demo: bool

    def command(self, *words: str) -> str:
        """Return a command line that reaches the same conversations."""
        flags = ["--demo"] if self.demo else ["--url", self.url] if self.url else []
        user = ["--user", self.user] if self.user != LOCAL_USER else []
        return shlex.join(["news-agent", *words, *flags, *user])


@dataclass(frozen=True)
class Display:
    as_json: bool
    quotes: bool = False
    quiet: bool = False
    verbose: bool = False


demo_option = click.option(
    "--demo", is_flag=True, help="Use the bundled fictional archive, and a data folder of its own."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")


def _all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda c, add: add(c), reversed(options), command)


def _bundle(record: type, *options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Hand the options to the command as one argument, named after `record`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def bundled(**values: Any) -> None:
            own = {field.name: values.pop(field.name) for field in fields(record)}
            command(**values, **{record.__name__.lower(): record(**own)})

        return _all_of(*options)(bundled)

    return decorate


target_options = _bundle(
    Target,
    click.option("--url", metavar="URL", help="A running service. Without it, work alone."),
    click.option("--user", metavar="ID", default=LOCAL_USER, help="Act as this user."),
    click.option(
        "--header", "headers", metavar="'NAME: VALUE'", multiple=True, help="Send it to --url."
    ),
    demo_option,
)

display_options = _bundle(
    Display,
    click.option("--quotes", is_flag=True, help="Show each sentence's verdict and its quotes."),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress."),
    click.option("-v", "--verbose", is_flag=True, help="Show each step's whole output."),
    json_option,
)

# Each is named after its field in a run request, and is passed on as it is.
research_options = _all_of(
    click.option(
        "--depth",
        type=click.Choice(["auto", "basic", "advanced"]),
        help="One round of searches, or up to three.",
    ),
    click.option("--days", type=int, metavar="N", help="Use only the last N days' articles."),
    click.option("--timezone", metavar="ZONE", help='The zone of "today", such as Europe/Paris.'),
    click.option(
        "--include-domain",
        "include_domains",
        metavar="DOMAIN",
        multiple=True,
        help="Use only these sites. Repeat it for more.",
    ),
    click.option(
        "--exclude-domain",
        "exclude_domains",
        metavar="DOMAIN",
        multiple=True,
        help="Never use these sites.",
    ),
    click.option(
        "--document",
        "documents",
        metavar="ID",
        multiple=True,
        help="Use one of your documents as a source.",
    ),
    click.option("--language", help="The answer's language."),
    click.option("--instructions", help="Tone, length, audience."),
    click.option(
        "--checking",
        type=click.Choice(["mark", "strict"]),
        help="Mark unsupported sentences, or leave them out.",
    ),
    click.option("--node", "nodes", metavar="NAME", multiple=True, help="Switch on a plug-in."),
)

run_options = _all_of(
    click.option("--thread", "thread_id", metavar="ID", help="Carry on this conversation."),
    click.option("--as-of", metavar="YYYY-MM-DD", help="Treat this date as today."),
    research_options,
)


def flags_given(names: Collection[str]) -> list[str]:
    """Return the options among `names` that the user typed."""
    context = click.get_current_context()
    return [
        option.opts[-1]
        for option in context.command.params
        if option.name in names
        and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE
    ]


def piped_lines() -> Iterator[str]:
    """Read standard input as UTF-8 whatever the locale, without a byte order mark."""
    return (line.decode("utf-8-sig", "replace") for line in sys.stdin.buffer)


def question_from(words: tuple[str, ...]) -> str:
    """Join the arguments into a question. With `-` or no arguments, read it from a pipe."""
    if words == ("-",) or (not words and not sys.stdin.isatty()):
        question = "".join(piped_lines())
    else:
        question = " ".join(words)
    if not question.strip():
        raise click.UsageError("Give a question.")
    return question.strip()
