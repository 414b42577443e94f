"""The settings of a service that runs in this process."""

import os
from typing import Any

from news_agent.settings import Settings
from news_common.logs import configure_logs

_DEMO_QUESTIONS = [
    "What is happening with the strike at Port Halvern?",
    "What is the latest on the flood in Orleford?",
    "What does the interest rate cut mean for mortgages?",
]


def local_settings(*, demo: bool, serving: bool = False, **flags: Any) -> Settings:
    """Load the settings and set up logging: errors only, unless `serving` or a level is set."""
    given = {name: value for name, value in flags.items() if value is not None}
    settings = Settings.load(**given)
    verbose = serving or "log_level" in settings.model_fields_set
    configure_logs(settings.log_level if verbose else "error", settings.log_format)
    if not demo:
        return settings
    # Fiction stays apart from real news: its own tools, and its own store.
    os.environ["NEWS_TOOLS_PROVIDERS"] = "demo"
    apart = dict.fromkeys(["postgres_uri", "postgres_listen_uri", "mcp_uri", "mcp_servers"])
    own = {"data_dir": settings.data_dir / "demo", "example_questions": _DEMO_QUESTIONS}
    return settings.model_copy(update=apart | own)
