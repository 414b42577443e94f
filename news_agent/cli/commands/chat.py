import sys
from typing import Any

import click

from news_agent.cli.options import Display, Target, display_options, run_options, target_options


@click.command()
@run_options
@display_options
@target_options
def chat(display: Display, target: Target, **options: Any) -> None:
    """Hold a conversation. From a pipe, each line is a turn."""
    from news_agent.cli.choose_view import view_for
    from news_agent.cli.connection import connect
    from news_agent.cli.conversation import Conversation

    with connect(target) as client:
        code = Conversation(client, view_for(display), options).hold(target)
    sys.exit(code)
