import dataclasses
import json
import sys

import click

from news_agent.cli.exits import Exit
from news_agent.cli.options import Target, json_option, target_options
from news_agent.cli.plain import say


@click.command()
@json_option
@target_options
def doctor(as_json: bool, target: Target) -> None:
    """Check the database, the models, the tools, the providers and the plug-ins.

    With --url, check that the service is ready and lets you in.
    """
    import anyio

    from news_agent.cli.connection import remote_client
    from news_agent.cli.diagnosis import examine_remote, examine_settings
    from news_agent.cli.local import local_settings

    if client := remote_client(target):
        with client:
            findings = examine_remote(client)
    else:
        findings = anyio.run(examine_settings, local_settings(demo=target.demo))
    width = max(len(finding.part) for finding in findings)
    for finding in findings:
        if as_json:
            say(json.dumps(dataclasses.asdict(finding)))
        else:
            state = "ok" if finding.ok else "FAIL"
            say(f"{state:<4}  {finding.part:<{width}}  {finding.detail}")
    sys.exit(Exit.OK if all(finding.ok for finding in findings) else Exit.FAILED)
