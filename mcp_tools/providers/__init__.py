"""The search providers. A new one is a file here and a line in `PROVIDERS`."""

from pkgutil import resolve_name

import structlog

from mcp_tools.providers.base import Provider, Resources
from mcp_tools.providers.faults import built
from news_common.files import ConfigError

log = structlog.get_logger()

PROVIDERS = [
    "tavily:Tavily",
    "gdelt:Gdelt",
    "brave:Brave",
    "searxng:Searxng",
    "feeds:Feeds",
    "archive:Archive",
    "demo:Demo",
]


def chosen_providers(resources: Resources) -> list[Provider]:
    classes: list[type[Provider]] = [resolve_name(f"{__name__}.{entry}") for entry in PROVIDERS]
    known = {provider.name: provider for provider in classes}
    settings = resources.settings
    names = list(dict.fromkeys(name.lower() for name in settings.providers))
    unlisted = [n for n in ("feeds", "archive") if getattr(settings, n) and n not in names]
    if "providers" not in settings.model_fields_set:
        names += unlisted
    elif unlisted and "demo" not in names:
        log.error("provider_unused", providers=unlisted, cause="not in NEWS_TOOLS_PROVIDERS")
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
    return [built(known[name], resources) for name in names]
