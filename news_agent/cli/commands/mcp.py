import signal

import click

from news_agent.cli.options import Target, target_options
from news_agent.contract.users import LOCAL_USER


@click.command()
@target_options
def mcp(target: Target) -> None:
    """Offer the agent to an MCP client, on stdio."""
    import anyio

    from news_agent.cli.connection import remote_client
    from news_agent.cli.local import local_settings

    # The thread that waits on stdin cannot be cancelled, and would hold up a tidy exit.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if client := remote_client(target):
        from news_agent.cli.relay import relay_stdio

        anyio.run(relay_stdio, client)
        return
    if target.user != LOCAL_USER:
        raise click.UsageError("--user needs --url: on its own, stdio has the one local user.")
    settings = local_settings(demo=target.demo, serving=True)

    from news_agent.api.mcp_door import serve_stdio

    serve_stdio(settings)
