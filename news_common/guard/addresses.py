"""Decide, before any connection, whether a URL may be fetched."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Literal

from yarl import URL

from news_common.domains import has_public_suffix

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network
Resolver = Callable[[str], Awaitable[Sequence[str]]]
FetchCode = Literal[
    "invalid_url", "blocked_address", "unreachable", "timeout", "too_large", "too_many_redirects"
]

MAX_URL_CHARS = 8192
# `is_global` lets these through on some Python versions. The first is Azure's host agent.
_NOT_PUBLIC = [
    ip_network(network)
    for network in ("168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20")
]
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")


class FetchError(Exception):
    """A request that was refused or failed, with a stable snake_case `code`."""

    def __init__(self, code: FetchCode, message: str) -> None:
        super().__init__(message)
        self.code: FetchCode = code


@dataclass(frozen=True)
class Target:
    """A checked URL. `addresses` is empty when only the proxy can resolve its host."""

    url: URL
    addresses: tuple[Address, ...]
    on_allowed_network: bool


async def system_resolver(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if embedded := address.ipv4_mapped or address.sixtofour:
            return is_public(embedded)
        if address not in _GLOBAL_UNICAST:
            return False
    listed = any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not address.is_multicast and not listed


@dataclass(frozen=True)
class AddressGuard:
    allow_networks: Sequence[Network]
    resolver: Resolver
    proxy_for: Callable[[URL], str | None]

    async def check(self, text: str, *, trusted: bool) -> Target:
        url = _parse(text, trusted)
        host = url.raw_host or ""
        if literal := _literal(host):
            url, addresses = url.with_host(str(literal)), [literal]
        else:
            addresses = await self._resolve(host, trusted, self.proxy_for(url) is not None)
        allowed = [any(address in net for net in self.allow_networks) for address in addresses]
        if not trusted and not all(
            ok or is_public(address) for ok, address in zip(allowed, addresses, strict=True)
        ):
            # The address is left out: it would map the private network for a stranger.
            raise FetchError("blocked_address", f"{host} is not a public address.")
        return Target(url, tuple(addresses), bool(allowed) and all(allowed))

    async def _resolve(self, host: str, trusted: bool, behind_proxy: bool) -> list[Address]:
        try:
            addresses = [ip_address(address) for address in await self.resolver(host)]
        except (OSError, ValueError):
            addresses = []
        # Networks with an outbound proxy often have no outside DNS.
        if addresses or (behind_proxy and (trusted or has_public_suffix(host))):
            return addresses
        raise FetchError("unreachable", f"The name {host} could not be resolved.")


def _parse(text: str, trusted: bool) -> URL:
    if len(text) > MAX_URL_CHARS:
        raise FetchError("invalid_url", f"The URL is longer than {MAX_URL_CHARS} characters.")
    try:
        url = URL(text)
        usable = url.scheme in ("http", "https") and url.host and url.port
    except ValueError:
        usable = False
    if not usable:
        raise FetchError("invalid_url", "Only whole http:// and https:// URLs can be fetched.")
    if not trusted and (url.raw_user is not None or url.raw_password is not None):
        raise FetchError("invalid_url", "A URL may not hold a user name or a password.")
    return url.with_fragment(None)


def _literal(host: str) -> Address | None:
    """Parse an IP address in any spelling that resolvers accept, such as `127.1` or `0x7f.1`."""
    try:
        return ip_address(host) if ":" in host else IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None
