"""The search providers. A new one is a file here and a line in `PROVIDERS`."""

from mcp_tools.providers import archive, brave, demo, feeds, gdelt, searxng, tavily
from mcp_tools.providers.base import Provider, Resources
from news_common.files import ConfigError

PROVIDERS: list[type[Provider]] = [
    tavily.Tavily,
    gdelt.Gdelt,
    brave.Brave,
    searxng.Searxng,
    feeds.Feeds,
    archive.Archive,
    demo.Demo,
]


def chosen_providers(resources: Resources) -> list[Provider]:
    known = {provider.name: provider for provider in PROVIDERS}
    settings = resources.settings
    names = list(dict.fromkeys(name.lower() for name in settings.providers))
    if "providers" not in settings.model_fields_set:
        names += [name for name in ("feeds", "archive") if getattr(settings, name)]
    for name in names:
        if name not in known:
            raise ConfigError(
                f"NEWS_TOOLS_PROVIDERS: there is no provider {name!r}. "
                f"Choose from {', '.join(known)}."
            )
    if "demo" in names and len(names) > 1:
        raise ConfigError(
            "NEWS_TOOLS_PROVIDERS: demo is fictional and cannot be combined with other providers."
        )
    return [known[name](resources) for name in names]
