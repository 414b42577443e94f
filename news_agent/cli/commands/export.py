import sys
from pathlib import Path
from typing import Any, BinaryIO

import click

from news_agent.cli.options import Target, target_options
from news_agent.cli.plain import note, say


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
    type=click.Path(allow_dash=True),
    default=".",
    help="A file, a folder, or - for stdout. By default a new file here.",
)
@click.option("--slides", type=int, metavar="N", help="The length of a deck.")
@click.option("--theme", type=click.Choice(["light", "dark"]))
@click.option("--audience", help="general, executive or analyst.")
@click.option("--title", help="In place of the answer's own.")
@click.option("--author", metavar="NAME")
@click.option("--organisation", metavar="NAME")
@click.option("--logo", type=click.File("rb"), help="A PNG or JPEG file.")
@target_options
def export(
    run: str | None,
    thread: str | None,
    format: str | None,
    output: str,
    logo: BinaryIO | None,
    target: Target,
    **shape: Any,
) -> None:
    """Save an answer, a brief or a conversation as a file.

    Without RUN or --thread, it takes the latest answer.
    """
    from news_agent.cli.connection import connect
    from news_agent.cli.files import format_named, is_folder, latest_answer_id, save, warn

    if run and thread:
        raise click.UsageError("Give a run or --thread, not both.")
    wanted = format_named(format or ("" if is_folder(output) else Path(output).suffix))
    shape["logo"] = logo.read() if logo else None
    with connect(target) as client:
        if thread:
            download = client.export_thread(thread, wanted, **shape)
        else:
            download = client.export_run(run or latest_answer_id(client), wanted, **shape)
        finished = [v for v in client.list_versions(run) if v.status == "succeeded"] if run else []
        if finished and finished[-1].run_id != run:
            note(f"Warning: this is not the newest version, which is {finished[-1].run_id}.")
    if output != "-":
        say(str(save(download, output)))
        return
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(download.content)
    elif download.media_type.startswith(("text/", "application/json")):
        say(download.content.decode(errors="replace"))
    else:
        raise click.UsageError(f"A terminal cannot show {wanted}: give --output a file.")
    warn(download)
