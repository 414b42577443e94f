"""What the HTTP clients for models and for MCP servers have in common."""

import httpx
import httpx2


def is_near(host: str) -> bool:
    """Tell this machine, or a container's name, which a proxy for the internet cannot reach."""
    return "." not in host or host.startswith("127.")


async def drop_credentials(request: httpx.Request | httpx2.Request) -> None:
    """Take the user and password out of a request's address.

    httpx has made a header of them by now, and its aiohttp transport refuses to be given both.
    """
    request.url = request.url.copy_with(userinfo=b"")
