"""An HTTP client that connects only to checked addresses, with bounds on bytes and time."""

import asyncio
import os
import socket
import ssl
import zlib
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self
from urllib.parse import urljoin
from urllib.request import getproxies, proxy_bypass

import aiohttp
import certifi
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from news_common.guard.addresses import (
    Address,
    AddressGuard,
    FetchError,
    Network,
    Resolver,
    Target,
    is_public,
    system_resolver,
)

_REDIRECTS = (301, 302, 303, 307, 308)
_checked: ContextVar[tuple[Address, ...]] = ContextVar("checked_addresses")


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes


class _CheckedAddresses(AbstractResolver):
    """Answers with what the guard just checked, so that DNS is never asked a second time."""

    async def resolve(self, host: str, port: int = 0, family: int = 0) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in _checked.get()
        ]

    async def close(self) -> None:
        """Do nothing, as there is nothing to release."""


class GuardedHttp:
    """An HTTP client that keeps connections and ignores cookies.

    Public hosts are reached through `proxy`, or else the one that `HTTPS_PROXY` or its like names.
    `trusted` marks a URL that the operator configured: its own host may be private.
    """

    def __init__(
        self,
        *,
        user_agent: str,
        allow_networks: Sequence[Network] = (),
        proxy: str | None = None,
        resolver: Resolver | None = None,
    ) -> None:
        self._guard = AddressGuard(allow_networks, resolver or system_resolver, self._proxy_for)
        self._proxy = proxy
        self._usual_proxies = getproxies()
        self._headers = {"User-Agent": user_agent, "Accept-Encoding": "gzip"}

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=_CheckedAddresses(), use_dns_cache=False, limit=512, ssl=_tls()
            ),
            headers=self._headers,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            auto_decompress=False,
            # Some publishers' security policies are longer than the default 8 KB.
            max_field_size=65536,
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def check(self, url: str, *, trusted: bool = False) -> Target:
        return await self._guard.check(url, trusted=trusted)

    async def post(
        self, url: str, *, body: bytes, headers: Mapping[str, str], seconds: float, max_bytes: int
    ) -> Reply:
        """Send a POST. A redirect is not followed, and a long reply is cut at `max_bytes`."""
        async with deadline(seconds):
            target = await self.check(url)
            return await self.send(
                "POST", target, headers=headers, body=body, max_bytes=max_bytes, truncate=True
            )

    async def get(
        self,
        url: str,
        *,
        seconds: float,
        max_bytes: int,
        max_redirects: int,
        headers: Mapping[str, str] | None = None,
        truncate: bool = False,
        trusted: bool = False,
        around_hop: Callable[[Target], AbstractAsyncContextManager[None]] = lambda _: nullcontext(),
    ) -> Reply:
        """Send a GET and follow checked redirects. `around_hop` may delay or refuse a request."""
        async with deadline(seconds):
            first = target = await self.check(url, trusted=trusted)
            for remaining in range(max_redirects, -1, -1):
                async with around_hop(target):
                    reply = await self.send(
                        "GET", target, headers=headers, max_bytes=max_bytes, truncate=truncate
                    )
                if reply.status not in _REDIRECTS or "Location" not in reply.headers:
                    return reply
                if remaining:
                    target = await self._redirected(reply, first if trusted else None)
        raise FetchError("too_many_redirects", f"More than {max_redirects} redirects.")

    async def _redirected(self, reply: Reply, trusted: Target | None) -> Target:
        try:
            url = urljoin(reply.url, reply.headers["Location"])
        except ValueError as error:
            raise FetchError("invalid_url", "The site redirects to a malformed URL.") from error
        same_site = trusted is not None and url.startswith(f"{trusted.url.origin()}/")
        return await self.check(url, trusted=same_site)

    async def send(
        self,
        method: str,
        target: Target,
        *,
        max_bytes: int,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        truncate: bool = False,
    ) -> Reply:
        """Send one request to a checked target. The caller bounds the time."""
        proxy = self._proxy_for(target.url) if all(map(is_public, target.addresses)) else None
        _checked.set((await self.check(proxy, trusted=True) if proxy else target).addresses)
        try:
            async with self._session.request(
                method, target.url, headers=headers, data=body, proxy=proxy, allow_redirects=False
            ) as response:
                content = await _read(response, max_bytes)
        except (aiohttp.ClientError, OSError, zlib.error, ValueError) as error:
            message = f"No usable reply from {target.url.host}: {_cause(error)}."
            raise FetchError("unreachable", message) from error
        if len(content) > max_bytes and not truncate:
            raise FetchError("too_large", f"The reply is larger than {max_bytes} bytes.")
        return Reply(str(target.url), response.status, response.headers, content[:max_bytes])

    def _proxy_for(self, url: URL) -> str | None:
        if self._proxy:
            return self._proxy
        proxy = self._usual_proxies.get(url.scheme) or self._usual_proxies.get("all")
        if not proxy or proxy_bypass(url.host_port_subcomponent or ""):
            return None
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        if not proxy.startswith(("http://", "https://")):
            message = "HTTP_PROXY, HTTPS_PROXY and ALL_PROXY must be http:// or https:// addresses."
            raise FetchError("unreachable", message)
        return proxy


def _tls() -> ssl.SSLContext:
    """Trust the system's authorities, or Mozilla's where Python has none, as on a fresh macOS.

    aiohttp's own context is made on import, which is before `.env` can set `SSL_CERT_FILE`.
    """
    paths = ssl.get_default_verify_paths()
    has_own = paths.cafile or paths.capath or os.name == "nt"
    context = ssl.create_default_context(cafile=None if has_own else certifi.where())
    context.set_alpn_protocols(["http/1.1"])
    return context


@asynccontextmanager
async def deadline(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise FetchError("timeout", f"No whole reply within {seconds:g} s.") from error


async def _read(response: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    """Read and inflate the body, stopping just past `max_bytes`."""
    encoding = response.headers.get("Content-Encoding", "").strip().lower()
    if encoding in ("br", "zstd"):
        raise zlib.error
    packed = encoding in ("gzip", "x-gzip", "deflate")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if packed else None
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += inflater.decompress(chunk, max_bytes + 1 - len(content)) if inflater else chunk
        if len(content) > max_bytes or (inflater and inflater.unused_data):
            break
        if response.content.total_bytes > 2 * max_bytes + 1024:
            raise zlib.error  # An endless stream that inflates to nothing.
    return bytes(content)


def _cause(error: Exception) -> str:
    """Name a failure's cause without the library's message, which can hold a password."""
    if isinstance(error, ssl.SSLError | ssl.CertificateError):
        return "its TLS certificate or handshake is not valid"
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        return "the proxy failed or refused"
    if isinstance(error, zlib.error):
        return "its compression is broken or was not asked for"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    return "the connection broke or the reply was not HTTP"
