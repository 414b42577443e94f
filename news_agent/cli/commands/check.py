import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from news_agent.cli.options import (
    Display,
    Target,
    display_options,
    piped_lines,
    run_options,
    target_options,
)

if TYPE_CHECKING:
    from news_agent.client import Client

_PLAIN = (".txt", ".md", ".markdown")


@click.command()
@click.argument(
    "file",
    required=False,
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
)
@click.option("--text", help="The text to check, in place of a file.")
@click.option("--no-search", is_flag=True, help="Use only --document, and search for nothing.")
@run_options
@display_options
@target_options
def check(
    file: Path | None,
    text: str | None,
    no_search: bool,
    display: Display,
    target: Target,
    **options: Any,
) -> None:
    """Check a draft against the news.

    FILE is text, Markdown, HTML, PDF or Word. With `-` or no file, the draft is read from a pipe.
    """
    from news_agent.cli.choose_view import view_for
    from news_agent.cli.connection import connect
    from news_agent.cli.turns import Turn, exit_code, next_step

    if file and text:
        raise click.UsageError("Give a file or --text, not both.")
    if file == Path("-") or not (file or text or sys.stdin.isatty()):
        file, text = None, "".join(piped_lines())
    if not (file or (text or "").strip()):
        raise click.UsageError("Give a file, or the text with --text.")
    view = view_for(display)
    with connect(target) as client:
        draft = _text_of(client, file) if file else text or ""
        started = client.start(draft, kind="check", search=not no_search, **options)
        run = Turn(client, view, started).finish()
        if run.answer:
            view.hint(f"Review it: {target.command('show', run.id)}")
        view.hint(next_step(run, target))
    sys.exit(exit_code(run))


@click.command()
@click.argument("run_id", metavar="[RUN]", required=False)
@click.option("--as-of", metavar="YYYY-MM-DD", help="Treat this date as today.")
@display_options
@target_options
def recheck(run_id: str | None, as_of: str | None, display: Display, target: Target) -> None:
    """Check an earlier answer against today's pages and news.

    It takes the latest answer unless RUN is given.
    """
    from news_agent.cli.choose_view import view_for
    from news_agent.cli.connection import connect
    from news_agent.cli.files import latest_answer_id
    from news_agent.cli.turns import Turn, exit_code

    with connect(target) as client:
        run = client.recheck(run_id or latest_answer_id(client), as_of)
        run = Turn(client, view_for(display), run).finish()
    sys.exit(exit_code(run))


def _text_of(client: "Client", file: Path) -> str:
    """Read plain text here. The service converts any other file, and does not keep it."""
    from news_agent.cli.files import upload
    from news_common.files import read_text

    if file.suffix.lower() in _PLAIN:
        return read_text(file)
    added = upload(client, file)
    try:
        return client.get_document(added.id).text
    finally:
        client.delete_document(added.id)
