import dataclasses
import json

import click

from news_agent.cli.options import demo_option, json_option
from news_agent.cli.plain import note, say


@click.command()
@click.option(
    "--days",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="Keep the last N days.  [default: NEWS_AGENT_RETENTION_DAYS]",
)
@json_option
@demo_option
def prune(days: float | None, as_json: bool, demo: bool) -> None:
    """Delete what is past its retention, for every user.

    It works on the database itself, so run it with the service's settings.
    """
    import anyio

    from news_agent.cli.local import local_settings
    from news_agent.service import open_service

    settings = local_settings(demo=demo, retention_days=days)

    async def apply() -> dict[str, int]:
        async with open_service(settings, own_runs_only=True) as service:
            pruned = await service.runs.prune()
            await service.audit("admin.prune", None, f"{pruned.runs} runs")
            return dataclasses.asdict(pruned)

    counts = anyio.run(apply)
    if as_json:
        say(json.dumps(counts))
    else:
        say("Pruned " + ", ".join(f"{name.replace('_', ' ')}: {n}" for name, n in counts.items()))
    if settings.retention_days is None:
        note("Conversations are kept for good unless NEWS_AGENT_RETENTION_DAYS or --days is set.")
