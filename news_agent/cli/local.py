"""The settings of a service that runs in this process."""

import os

from news_agent.settings import Settings


def local_settings(*, demo: bool, **flags: object) -> Settings:
    given = {name: value for name, value in flags.items() if value is not None}
    settings = Settings.load(**given)
    if not demo:
        return settings
    # Fiction stays apart from real news: its own tools, and its own store.
    os.environ["NEWS_TOOLS_PROVIDERS"] = "demo"
    apart = dict.fromkeys(["postgres_uri", "postgres_listen_uri", "mcp_uri", "mcp_servers"])
    return settings.model_copy(update={**apart, "data_dir": settings.data_dir / "demo"})
