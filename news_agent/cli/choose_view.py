"""Choose how to show a run: live on a terminal, plain in a pipe, or as JSON."""

import sys

from news_agent.cli.options import Display
from news_agent.cli.views import JsonView, View


def view_for(display: Display) -> View:
    if display.as_json:
        return JsonView(display)
    if not sys.stdout.isatty():
        return View(display)
    # Imported late: Rich is slow to load, and a pipe has no use for it.
    from news_agent.cli.live import LiveView

    return LiveView(display)
