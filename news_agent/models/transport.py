"""HTTP for the model SDK, on aiohttp: its parser is in C, and a stream can rest."""

import asyncio
from collections.abc import AsyncIterator
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2

_CONNECT_SECONDS = 10
# Below the five seconds after which many servers close an idle connection.
_KEEP_ALIVE_SECONDS = 4


class Transport(httpx2.AsyncBaseTransport):
    """With no limit on connections: the number of runs is limited already."""

    def __init__(self, base_url: str) -> None:
        address = httpx2.URL(base_url)
        local = address.host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(address.host)
        self._proxy = None if local else getproxies().get(address.scheme)
        tls = httpx2.create_ssl_context() if address.scheme == "https" else True
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS, ssl=tls),
            # The caller's deadline covers everything else.
            timeout=aiohttp.ClientTimeout(total=None, connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            response = await self._session.request(
                request.method,
                str(request.url),
                headers=request.headers.multi_items(),
                data=await request.aread(),
                proxy=self._proxy,
                allow_redirects=False,
            )
        except aiohttp.ClientError as error:
            raise httpx2.ConnectError(type(error).__name__) from None
        body = _Body(response)
        return httpx2.Response(
            response.status,
            headers=response.raw_headers,
            stream=body,
            extensions={"rest": body.rest},
        )

    async def aclose(self) -> None:
        await self._session.close()


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while data := await self._response.content.readany():
                yield data
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            raise httpx2.ReadError(type(error).__name__) from None

    async def rest(self, seconds: float) -> None:
        """Leaves what arrives in the kernel. Waking up for each token costs more than its work."""
        connection = self._response.connection
        if connection and (transport := connection.transport) and transport.is_reading():
            transport.pause_reading()
            try:
                await asyncio.sleep(seconds)
            finally:
                if not transport.is_closing():
                    transport.resume_reading()

    async def aclose(self) -> None:
        # Closes the connection unless the reply was read to its end.
        self._response.release()
