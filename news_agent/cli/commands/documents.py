from pathlib import Path
from typing import TYPE_CHECKING

import click

from news_agent.cli.options import Target, json_option, target_options
from news_agent.cli.plain import note, say
from news_common.text import one_line

if TYPE_CHECKING:
    from news_agent.contract.documents import UploadSummary

_document_argument = click.argument("document_id", metavar="DOCUMENT")


@click.group()
def documents() -> None:
    """Keep your own documents, to name with --document."""


@documents.command()
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--title", help="By default, the file's own title or its name.")
@json_option
@target_options
def add(files: tuple[Path, ...], title: str | None, as_json: bool, target: Target) -> None:
    """Upload text, Markdown, HTML, PDF or Word files, and print their ids."""
    from news_agent.cli.connection import connect
    from news_agent.cli.files import upload
    from news_agent.cli.views import print_json

    if title and len(files) > 1:
        raise click.UsageError("--title is for one file.")
    with connect(target) as client:
        for file in files:
            added = upload(client, file, title)
            print_json(added) if as_json else say(added.id)


@documents.command("list")
@json_option
@target_options
def list_documents(as_json: bool, target: Target) -> None:
    """List your documents, newest first."""
    from news_agent.cli.connection import all_items, connect
    from news_agent.cli.views import print_json

    with connect(target) as client:
        summaries = list(all_items(client.list_documents))
    if not summaries:
        note("There are no documents yet.")
    for summary in summaries:
        print_json(summary) if as_json else say(_line(summary))


@documents.command()
@_document_argument
@json_option
@target_options
def show(document_id: str, as_json: bool, target: Target) -> None:
    """Print the text that was read from a document."""
    from news_agent.cli.connection import connect
    from news_agent.cli.views import print_json

    with connect(target) as client:
        document = client.get_document(document_id)
    print_json(document) if as_json else say(document.text)


@documents.command()
@_document_argument
@target_options
def delete(document_id: str, target: Target) -> None:
    """Erase a document. Earlier answers keep what they quoted."""
    from news_agent.cli.connection import connect

    with connect(target) as client:
        client.delete_document(document_id)
    note("Deleted.")


def _line(summary: "UploadSummary") -> str:
    added = f"{summary.created_at.astimezone():%Y-%m-%d %H:%M}"
    return f"{summary.id}  {added}  {summary.format:<4}  {one_line(summary.title, 60)}"
