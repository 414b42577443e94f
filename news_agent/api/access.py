"""Who may reach the service at all: the gateway, a trusted network, or this machine."""

from starlette.requests import Request

from news_agent.api.paths import RESOURCE_METADATA_PATH, is_upload, route_path
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.settings import Settings
from news_common.domains import host_of, is_ip_address, is_loopback
from news_common.files import ConfigError
from news_common.settings import is_secret

OPEN_PATHS = frozenset({"/healthz", "/readyz", "/metrics"})
"""Probes and scrapers don't come through the gateway."""

_REMEDY = (
    "Put a gateway in front and set NEWS_AGENT_GATEWAY_SECRET, "
    "or set NEWS_AGENT_TRUST_NETWORK=true."
)


def refuse_open_network(settings: Settings) -> None:
    if is_local_only(settings) and not is_loopback(settings.host):
        raise ConfigError(
            f"NEWS_AGENT_HOST is {settings.host}, where anyone who can reach the port "
            f"could act as any user. {_REMEDY}"
        )


def admit(request: Request, settings: Settings) -> None:
    path = route_path(request.scope)
    secret = settings.gateway_secret
    if is_upload(request.scope):
        _require_own_page(request, settings)
    if is_local_only(settings):
        _require_local_host(request)
        if path.startswith("/mcp"):
            _require_known_origin(request, settings)
    elif secret and path not in OPEN_PATHS and not path.startswith(RESOURCE_METADATA_PATH):
        given = request.headers.get("x-gateway-secret", "")
        if not is_secret(given, secret, settings.gateway_secret_old):
            message = "X-Gateway-Secret is missing or wrong. Send requests through the gateway."
            raise NewsAgentError(ErrorCode.UNAUTHENTICATED, message)


def allowed_origins(settings: Settings) -> list[str]:
    """Return the configured origins as browsers send them."""
    return [origin.rstrip("/").lower() for origin in settings.cors_origins]


def is_local_only(settings: Settings) -> bool:
    return not (settings.gateway_secret or settings.trust_network)


def _require_local_host(request: Request) -> None:
    """Refuse a foreign Host, by which a web page could reach loopback under its own name."""
    arrived_at = (request.scope.get("server") or ("localhost",))[0]
    host = host_of("//" + request.headers.get("host", "localhost"))
    if not is_ip_address(arrived_at):
        # A socket has an address. A name comes from a client in this process, as in tests.
        local = host == arrived_at or is_loopback(host)
    else:
        local = is_loopback(arrived_at) and is_loopback(host)
    if not local:
        message = f"This service answers only requests whose Host is localhost. {_REMEDY}"
        raise NewsAgentError(ErrorCode.FORBIDDEN, message)


def _require_own_page(request: Request, settings: Settings) -> None:
    """Refuse a file from another site's page, which a browser sends without asking first."""
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if origin is None or not {origin, "*"}.isdisjoint(allowed_origins(settings)):
        return
    # Browsers name the site only to HTTPS and to loopback.
    hosts = [host_of("//" + request.headers.get("host", "")), host_of(settings.public_url or "")]
    if not (site == "same-origin" if site else host_of(origin) in filter(None, hosts)):
        message = "This Origin is not listed in NEWS_AGENT_CORS_ORIGINS."
        raise NewsAgentError(ErrorCode.FORBIDDEN, message)


def _require_known_origin(request: Request, settings: Settings) -> None:
    """Refuse a foreign Origin, as the MCP specification asks of a local server."""
    origin = request.headers.get("origin")
    if origin is None or is_loopback(host_of(origin)):
        return
    if {origin, "*"}.isdisjoint(allowed_origins(settings)):
        message = "This Origin is not listed in NEWS_AGENT_CORS_ORIGINS."
        raise NewsAgentError(ErrorCode.FORBIDDEN, message)
