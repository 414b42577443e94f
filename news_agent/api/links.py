"""Addresses of the service's own routes, as a client must use them."""

from starlette.requests import Request

from news_agent.settings import Settings


def location(request: Request, path: str) -> str:
    """Return the `Location` of a route: under the public address, or else from the host's root."""
    settings: Settings = request.app.state.settings
    return settings.link(path) if settings.public_url else request.scope.get("root_path", "") + path


def address(request: Request, path: str) -> str:
    """Return a route's whole address: the public one, or else as this request reached us."""
    if request.app.state.settings.public_url:
        return location(request, path)
    scheme = "https" if request.headers.get("x-forwarded-proto") == "https" else request.url.scheme
    return f"{scheme}://{request.url.netloc}{location(request, path)}"
