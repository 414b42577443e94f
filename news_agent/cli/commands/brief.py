import sys
from typing import Any

import click

from news_agent.cli.options import (
    Display,
    Target,
    display_options,
    flags_given,
    question_from,
    run_options,
    target_options,
)


@click.command()
@click.argument("question", nargs=-1)
@click.option("-y", "--yes", is_flag=True, help="Accept the plan without asking, as in a pipe.")
@click.option("--fresh", is_flag=True, help="Research again, even if a recent brief would do.")
@click.option("--resume", metavar="RUN", help="Pick up a brief that is waiting or running.")
@click.option("--revise", metavar="RUN", help="Write its next version; QUESTION says how.")
@run_options
@display_options
@target_options
def brief(
    question: tuple[str, ...],
    yes: bool,
    resume: str | None,
    revise: str | None,
    display: Display,
    target: Target,
    **options: Any,
) -> None:
    """Research a question in depth, from a plan you can edit."""
    from news_agent.cli.choose_view import view_for
    from news_agent.cli.connection import connect
    from news_agent.cli.turns import Turn, exit_code, is_interactive, next_step

    if resume and (question or revise):
        raise click.UsageError("--resume takes no question, and no --revise.")
    if (resume or revise) and (flags := flags_given(options)):
        raise click.UsageError(
            f"{'--resume' if resume else '--revise'} keeps the options that the brief began with. "
            f"Leave out {', '.join(flags)}, or start a new brief."
        )
    query = "" if resume else question_from(question)
    asks = is_interactive() and not (yes or display.as_json)
    view = view_for(display)
    with connect(target) as client:
        if resume:
            run = client.get_run(resume)
            if run.status == "waiting" and not asks:
                client.approve(run.id)
        elif revise:
            run = client.revise(revise, query)
        else:
            run = client.start(query, kind="brief", approve_plan=asks, **options)
        run = Turn(client, view, run).finish()
        if run.answer:
            view.hint(f"Save it: {target.command('export', run.id, '--format', 'pdf')}")
        view.hint(next_step(run, target))
    sys.exit(exit_code(run))
