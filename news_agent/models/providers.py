"""The LangChain chat model of each provider, and its names for a request's options."""

import ssl
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx2
from httpx_aiohttp.httpx2 import Httpx2AiohttpClient
from langchain_core.language_models import BaseChatModel
from langchain_openai import ChatOpenAI

from news_agent.models.servers import ModelServer
from news_agent.settings import ModelProvider
from news_common.files import ConfigError
from news_common.outgoing import drop_credentials, is_near

Options = dict[str, Any]

_CONNECT_SECONDS = 10
# Below the five seconds after which many servers close an idle connection.
_KEEP_ALIVE_SECONDS = 4
_CAPS = ("max_completion_tokens", "max_tokens")


@dataclass(frozen=True)
class Provider:
    build: Callable[[ModelServer, httpx2.AsyncClient], BaseChatModel]
    translate: Callable[[Options], Options]
    """Turns options, under their Chat Completions names, into the chat model's arguments."""


def trusted_roots() -> ssl.SSLContext:
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise ConfigError(
            f"SSL_CERT_FILE holds no certificates that can be read: {error}"
        ) from None


def http_client(server: ModelServer, roots: ssl.SSLContext) -> httpx2.AsyncClient:
    """Make a client with no limit on connections: the number of runs is limited already."""
    try:
        return Httpx2AiohttpClient(
            verify=roots,
            trust_env=not is_near(server.host),
            event_hooks={"request": [drop_credentials]},
            follow_redirects=True,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS),
        )
    except (ImportError, ValueError, httpx2.InvalidURL):
        raise ConfigError(
            "HTTPS_PROXY, HTTP_PROXY and ALL_PROXY must be http:// or https:// addresses."
        ) from None


def open_chat(server: ModelServer, http: httpx2.AsyncClient) -> BaseChatModel:
    """Build the chat model. It has no deadline and no retries: `Endpoint` has both."""
    try:
        return PROVIDERS[server.provider].build(server, http)
    except ImportError:
        raise ConfigError(
            f"{server.model_setting} needs the `{server.provider}` extra: "
            f'pip install ".[{server.provider}]", or add it to NEWS_IMAGE_EXTRAS.'
        ) from None


def _openai(server: ModelServer, http: httpx2.AsyncClient) -> BaseChatModel:
    # Mistral streams its text in blocks. They are read well, but each would be printed.
    warnings.filterwarnings("ignore", r"(?s)Pydantic serializer warnings.*field_name='content'")
    key = server.key.get_secret_value() if server.key else "no-key"

    # Given a coroutine for the key, the class builds no second, synchronous client.
    async def api_key() -> str:
        return key

    return ChatOpenAI(
        model=server.model,
        base_url=server.url,
        api_key=api_key,
        default_query=dict(server.query),
        default_headers={"api-key": key} if server.provider == "azure" else None,
        http_async_client=http,
        timeout=http.timeout,
        stream_chunk_timeout=None,
        max_retries=0,
        openai_proxy=None,
        use_responses_api=False,
        stream_usage=False,
        cache=False,
    )


def _openai_arguments(options: Options) -> Options:
    # The class would rename `max_tokens`, which is the only cap that Ollama reads.
    caps = {name: options[name] for name in _CAPS if name in options}
    return {name: options[name] for name in options.keys() - caps} | {"extra_body": caps}


def _anthropic(server: ModelServer, http: httpx2.AsyncClient) -> BaseChatModel:
    from langchain_anthropic import ChatAnthropic

    return ChatAnthropic(
        model=server.model,
        base_url=server.url,
        api_key=server.key,
        http_async_client=http,
        stream_chunk_timeout=None,
        max_retries=0,
        cache=False,
    )


def _gemini(server: ModelServer, http: httpx2.AsyncClient) -> BaseChatModel:
    from google import genai
    from langchain_google_genai import ChatGoogleGenerativeAI

    # The class leaves out a temperature that a model would ignore, which is what we want.
    warnings.filterwarnings("ignore", "Model .* uses fixed sampling defaults")
    assert server.key
    chat = ChatGoogleGenerativeAI(
        model=server.model,
        base_url=server.url,
        api_key=server.key,
        vertexai=False,
        use_interactions_api=False,
        max_retries=0,
        cache=False,
    )
    # The class takes no HTTP client, and the one that it makes retries by itself.
    chat.client = genai.Client(
        api_key=server.key.get_secret_value(),
        vertexai=False,
        http_options=genai.types.HttpOptions(
            base_url=server.url, api_version="v1beta", httpx_async_client=http
        ),
    )
    return chat


def _native_arguments(cap_name: str) -> Callable[[Options], Options]:
    def translate(options: Options) -> Options:
        left_out = {*_CAPS, "stream_options"}
        if options.get("reasoning_effort") == "none":
            left_out.add("reasoning_effort")
        arguments = {name: options[name] for name in options.keys() - left_out}
        if cap := options.get("max_completion_tokens") or options.get("max_tokens"):
            arguments[cap_name] = cap
        return arguments

    return translate


PROVIDERS: dict[ModelProvider, Provider] = {
    "openai": Provider(_openai, _openai_arguments),
    "azure": Provider(_openai, _openai_arguments),
    "anthropic": Provider(_anthropic, _native_arguments("max_tokens")),
    "gemini": Provider(_gemini, _native_arguments("max_output_tokens")),
}
