"""Work out from the settings where each model is served, and with which key."""

from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import parse_qsl, quote, urlsplit

from pydantic import SecretStr

from news_agent.settings import MODEL_PREFIXES, ModelProvider, Settings
from news_common.files import ConfigError

Role = Literal["main", "small", "fallback"]

_OPENAI_URL = "https://api.openai.com/v1"
_ANTHROPIC_URL = "https://api.anthropic.com"
_GEMINI_URL = "https://generativelanguage.googleapis.com"


@dataclass(frozen=True, kw_only=True)
class ModelServer:
    """One model at one address. The `*_setting` names are what error messages point to."""

    provider: ModelProvider
    url: str = field(repr=False)
    key: SecretStr | None
    model: str = ""
    query: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    url_setting: str = field(compare=False)
    key_setting: str = field(compare=False)
    model_setting: str = field(default="", compare=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


def find_servers(settings: Settings) -> dict[Role, ModelServer]:
    """Return each role's server: none at all when no model is set up."""
    small = (settings.small_base_url, settings.small_api_key)
    fallback = (settings.fallback_base_url, settings.fallback_api_key)
    if not settings.has_model:
        if any((*small, *fallback, settings.fallback_model)):
            raise ConfigError(
                "A small or fallback model is set up, but no main one. Set OPENAI_API_KEY or "
                "OPENAI_BASE_URL, or name a provider in NEWS_AGENT_MAIN_MODEL."
            )
        return {}
    main = _find(settings, "main", settings.main_model, None, None)
    servers: dict[Role, ModelServer] = {"main": main}
    # The default small model is OpenAI's, which these providers do not serve.
    no_default = main.provider in ("anthropic", "gemini") and not settings.small_base_url
    unnamed = "small_model" not in settings.model_fields_set
    name = settings.main_model if no_default and unnamed else settings.small_model
    servers["small"] = _find(settings, "small", name, *small)
    if settings.fallback_model or any(fallback):
        name = settings.fallback_model or settings.main_model
        servers["fallback"] = _find(settings, "fallback", name, *fallback)
    return servers


def _find(
    settings: Settings, role: Role, name: str, url: str | None, key: SecretStr | None
) -> ModelServer:
    named, model = split_name(name)
    server = _usual_server(settings, named or ("openai" if url else _usual_provider(settings)))
    prefix = f"NEWS_AGENT_{role.upper()}"
    server = replace(server, model=model, model_setting=f"{prefix}_MODEL")
    if url:
        # Many servers speak OpenAI's protocol, and one's key must not be shown to another.
        if server.provider == "openai" and urlsplit(url)[:2] != urlsplit(server.url)[:2]:
            server = replace(server, key=None, key_setting=f"{prefix}_API_KEY")
        server = replace(server, url=url, url_setting=f"{prefix}_BASE_URL")
    if key:
        server = replace(server, key=key, key_setting=f"{prefix}_API_KEY")
    _check(server, name)
    return _with_base_url(server, settings.azure_api_version)


def split_name(name: str) -> tuple[ModelProvider | None, str]:
    prefix, colon, model = name.partition(":")
    provider = MODEL_PREFIXES.get(prefix + colon)
    return (provider, model.strip()) if provider else (None, name)


def _usual_provider(settings: Settings) -> ModelProvider:
    """Return the provider of a model whose name gives none."""
    if settings.openai_base_url:
        return "openai"
    if settings.azure_endpoint:
        return "azure"
    return split_name(settings.main_model)[0] or "openai"


def _usual_server(settings: Settings, provider: ModelProvider) -> ModelServer:
    match provider:
        case "openai":
            url, key = settings.openai_base_url or _OPENAI_URL, settings.openai_api_key
            names = ("OPENAI_BASE_URL", "OPENAI_API_KEY")
        case "azure":
            url, key = settings.azure_endpoint or "", settings.azure_api_key
            names = ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY")
        case "anthropic":
            url, key = settings.anthropic_base_url or _ANTHROPIC_URL, settings.anthropic_api_key
            names = ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")
        case "gemini":
            url = settings.gemini_base_url or _GEMINI_URL
            key = settings.google_api_key or settings.gemini_api_key
            names = ("GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY")
    if provider == "openai" and not key and _is_azure(url):
        key = settings.azure_api_key
    return ModelServer(
        provider=provider, url=url, key=key, url_setting=names[0], key_setting=names[1]
    )


def _check(server: ModelServer, name: str) -> None:
    if not server.model:
        raise ConfigError(f"{server.model_setting} names a provider, but no model.")
    if not server.url:
        raise ConfigError(f"The model {name} needs {server.url_setting}.")
    if not server.key and (server.provider != "openai" or server.url == _OPENAI_URL):
        raise ConfigError(f"The model {name} needs {server.key_setting}.")
    key = server.key.get_secret_value() if server.key else ""
    if not (key.isascii() and key.isprintable()):
        raise ConfigError(f"{server.key_setting} has characters that no key has. Paste it again.")


def _is_azure(url: str) -> bool:
    parts = urlsplit(url)
    return "/openai/deployments/" in parts.path or str(parts.hostname).endswith(".openai.azure.com")


def _with_base_url(server: ModelServer, azure_version: str | None) -> ModelServer:
    """Turn the address, as people paste it, into the base that the provider's SDK expects."""
    parts = urlsplit(server.url)
    query = dict(parse_qsl(parts.query))
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    provider = "azure" if server.provider == "openai" and _is_azure(server.url) else server.provider
    if provider == "anthropic":
        path = path.removesuffix("/messages").removesuffix("/v1")
    elif provider == "gemini":
        path = path.removesuffix("/v1beta")
    elif provider == "azure" and not path.endswith("/v1"):
        if version := query.get("api-version") or azure_version:
            query["api-version"] = version
        if "/deployments/" not in path:
            below = f"deployments/{quote(server.model, safe='')}" if version else "v1"
            path = f"{path.removesuffix('/openai')}/openai/{below}"
        elif not version:
            raise ConfigError(
                f"{server.url_setting} is an Azure deployment's address, which needs "
                "?api-version=… at its end, or OPENAI_API_VERSION."
            )
    url = f"{parts.scheme}://{parts.netloc}{path}"
    return replace(server, provider=provider, url=url, query=tuple(query.items()))
