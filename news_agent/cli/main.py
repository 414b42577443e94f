"""The `news-agent` command."""

import io
import sys
from typing import Any

import click

from news_agent.cli.commands import ask, brief, chat, doctor, export, mcp, prune, serve, threads
from news_agent.cli.commands.backup import backup, restore
from news_agent.cli.commands.check import check, recheck
from news_agent.cli.commands.documents import documents
from news_agent.cli.commands.review import edit, find, share, show, sign
from news_agent.cli.commands.watch import watch
from news_agent.cli.exits import Exit, report
from news_agent.cli.plain import note
from news_agent.contract.errors import NewsAgentError
from news_common.garbage import collect_seldom

COMMANDS = [
    ask.ask,
    chat.chat,
    brief.brief,
    check,
    recheck,
    documents,
    threads.threads,
    watch,
    find,
    show,
    edit,
    sign,
    share,
    export.export,
    serve.serve,
    mcp.mcp,
    doctor.doctor,
    prune.prune,
    backup,
    restore,
]


class _Commands(click.Group):
    """Turns the failures that a user can mend into a message and an exit code."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        from news_common.files import ConfigError

        try:
            return super().invoke(ctx)
        except ConfigError as error:
            note(f"Error: {error}")
            ctx.exit(Exit.MISCONFIGURED)
        except NewsAgentError as error:
            ctx.exit(report(error))
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(Exit.CANCELLED)


@click.group(
    cls=_Commands,
    commands=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 done, 1 failed, 2 request refused, 3 wrong settings, "
    "4 something is unreachable, 5 nothing found, 130 cancelled.",
)
@click.version_option(package_name="news-agent", prog_name="news-agent")
def main() -> None:
    """Cited answers about the news, checked sentence by sentence.

    \b
    Try it offline, on a fictional archive:
      news-agent ask --demo "What is happening with the strike at Port Halvern?"
    """
    collect_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # News comes in every script, whatever the terminal's encoding.
        sys.stdout.reconfigure(errors="replace")
