import json
import sys
from pathlib import Path
from typing import Any

import click

from news_agent.cli.options import (
    Display,
    Target,
    display_options,
    question_from,
    run_options,
    target_options,
)


@click.command()
@click.argument("question", nargs=-1)
@run_options
@click.option(
    "--schema",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A JSON Schema: print the answer as data that fits it.",
)
@display_options
@target_options
def ask(
    question: tuple[str, ...], schema: Path | None, display: Display, target: Target, **options: Any
) -> None:
    """Answer one question about the news."""
    from news_agent.cli.choose_view import view_for
    from news_agent.cli.connection import connect
    from news_agent.cli.turns import Turn, exit_code, next_step
    from news_agent.cli.views import DataView

    query = question_from(question)
    output_schema = _read_schema(schema) if schema else None
    view = DataView(display) if schema and not display.as_json else view_for(display)
    with connect(target) as client:
        run = client.start(query, output_schema=output_schema, **options)
        run = Turn(client, view, run).finish()
        view.hint(next_step(run, target))
    sys.exit(exit_code(run))


def _read_schema(path: Path) -> object:
    from news_common.files import read_text

    try:
        return json.loads(read_text(path))
    except ValueError as error:
        raise click.BadParameter(f"{path} is not JSON: {error}.", param_hint="--schema") from error
