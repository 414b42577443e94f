import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from news_agent.cli.options import Target, target_options
from news_agent.cli.plain import say

if TYPE_CHECKING:
    from news_agent.client import Client

_STDOUT = Path("-")


@click.command()
@click.argument("run", required=False)
@click.option("--thread", metavar="ID", help="Export this whole conversation instead.")
@click.option(
    "-f",
    "--format",
    metavar="FORMAT",
    help="md, html, json, txt, pdf, docx, pptx, xlsx, csv, png or jpg. "
    "By default the ending of --output, or md.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, allow_dash=True),
    default=".",
    help="A file, a folder, or - for stdout. By default a new file here.",
)
@click.option("--slides", type=int, metavar="N", help="The length of a deck.")
@click.option("--theme", type=click.Choice(["light", "dark"]))
@click.option("--audience", help="general, executive or analyst.")
@target_options
def export(
    run: str | None, thread: str | None, format: Any, output: Path, target: Target, **shape: Any
) -> None:
    """Save an answer, a brief or a conversation as a file.

    Without RUN or --thread, it takes the latest answer.
    """
    from news_agent.cli.connection import connect
    from news_agent.cli.files import save, warn

    if run and thread:
        raise click.UsageError("Give a run or --thread, not both.")
    ending = "" if output.is_dir() else output.suffix[1:]
    format = (format or ending or "md").lower().replace("jpeg", "jpg")
    with connect(target) as client:
        if thread:
            download = client.export_thread(thread, format, **shape)
        else:
            download = client.export_run(run or _latest_answer(client), format, **shape)
    if output != _STDOUT:
        say(str(save(download, output)))
        return
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(download.content)
    elif download.media_type.startswith(("text/", "application/json")):
        say(download.content.decode(errors="replace"))
    else:
        raise click.UsageError(f"A terminal cannot show {format}: give --output a file.")
    warn(download)


def _latest_answer(client: "Client") -> str:
    for run in client.list_runs(status="succeeded").items:
        if run.answer and not run.answer.files:
            return run.id
    raise click.UsageError("There is no answer to export yet.")
