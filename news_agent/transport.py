"""HTTP for the model SDK and the MCP library, on aiohttp, at about half the CPU of their own."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import cache
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx

_CONNECT_SECONDS = 10
# Below the five seconds after which many servers close an idle connection.
_KEEP_ALIVE_SECONDS = 4


class Transport(httpx.AsyncBaseTransport):
    """To one server, with no limit on connections: the number of runs is limited already."""

    def __init__(self, url: str) -> None:
        address = httpx.URL(url)
        # A proxy meant for the internet cannot reach this machine, or a container by its name.
        near = "." not in address.host or address.host.startswith("127.")
        self._proxy = (
            None if near or proxy_bypass(address.host) else getproxies().get(address.scheme)
        )
        tls = _trusted_roots() if address.scheme == "https" else True
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS, ssl=tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        silence = request.extensions.get("timeout", {}).get("read")
        with _as_httpx_errors():
            response = await self._session.request(
                request.method,
                # httpx has already turned a user and password into a header.
                str(url.copy_with(userinfo=b"") if url.userinfo else url),
                headers=request.headers.multi_items(),
                data=await request.aread() or None,
                timeout=aiohttp.ClientTimeout(connect=_CONNECT_SECONDS, sock_read=silence),
                proxy=self._proxy,
                allow_redirects=False,
            )
        body = _Body(response)
        return httpx.Response(
            response.status, headers=response.raw_headers, stream=body, extensions={"body": body}
        )

    async def aclose(self) -> None:
        await self._session.close()


async def rest(response: httpx.Response, seconds: float) -> None:
    """Leaves what arrives in the kernel. Waking up for each token costs more than its work."""
    body: _Body = response.extensions["body"]
    connection = body.response.connection
    if connection and (socket := connection.transport) and socket.is_reading():
        socket.pause_reading()
        try:
            await asyncio.sleep(seconds)
        finally:
            if not socket.is_closing():
                socket.resume_reading()


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self.response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _as_httpx_errors():
            while data := await self.response.content.readany():
                yield data

    async def aclose(self) -> None:
        # Closes the connection unless the reply was read to its end.
        self.response.release()


@contextmanager
def _as_httpx_errors() -> Iterator[None]:
    """Only the kind is kept: the text may hold an address with a key in it."""
    try:
        yield
    except aiohttp.ClientConnectorError as error:
        raise httpx.ConnectError(type(error).__name__) from None
    except aiohttp.ServerTimeoutError as error:
        raise httpx.ReadTimeout(type(error).__name__) from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
        raise httpx.ReadError(type(error).__name__) from None


@cache
def _trusted_roots() -> ssl.SSLContext:
    return httpx.create_ssl_context()
