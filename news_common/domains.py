"""Hosts, publishers' domains, and the one address that stands for a story."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit, urlunsplit

from publicsuffixlist import PublicSuffixList

_TRACKING = re.compile(
    r"utm_\w+|at_(medium|campaign|format|link_\w+|ptr_name|bbc_team|custom\d)|ns_(mchannel|source"
    r"|campaign|linkname|fee)|mc_[ce]id|[fgd]clid|fbclid|msclkid|yclid|twclid|[gw]braid|igshid|_ga"
    r"|_gl|_hsenc|_hsmi|mkt_tok|ocid|cmp|cmpid|smid|smtyp|ito|xtor|ref_src|guccounter"
    r"|guce_referrer(_sig)?|amp_js_v|amp_gsa|usqp",
    re.IGNORECASE,
)
_AMP_PARAMETER = re.compile(r"_?amp(=(1|true)?)?|output(type)?=amp", re.IGNORECASE)
_AMP_CACHE = re.compile(
    r"https?://(?:[\w-]+\.cdn\.ampproject\.org/[cv]|(?:www\.)?google\.[a-z.]{2,6}/amp)/(s/)?(.+)"
)
_AMP_PATH = re.compile(r"/amp(?=/|$)|\.amp(?=\.html$|$)")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_SEPARATOR = re.compile(r"[\s,;|]")
_HOST_NAME = re.compile(r"\w[\w-]*(\.\w[\w-]*)*")


@lru_cache(maxsize=1024)
def host_of(url: str) -> str:
    """Return the host of a URL or a bare name in lower-case ASCII, or an empty string."""
    text = url.strip()
    if text.count(":") > 1 and is_ip_address(text):
        return str(ip_address(text))
    try:
        host = urlsplit(text if "//" in text.partition("?")[0][:12] else "//" + text).hostname
        host = (host or "").rstrip(".")
        return host if host.isascii() else host.encode("idna").decode()
    except ValueError:
        return ""


@lru_cache(maxsize=1024)
def is_ip_address(host: str) -> bool:
    if ":" not in host and not host[-1:].isdigit():
        return False
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def is_loopback(host: str) -> bool:
    return ip_address(host).is_loopback if is_ip_address(host) else host.lower() == "localhost"


def site_of(url: str) -> str:
    """Return the host as people name a site: without `www.` or a wildcard."""
    return host_of(url).removeprefix("*").removeprefix(".").removeprefix("www.")


def require_site(entry: str) -> str:
    """Refuse an entry of a domain list that could match no site, and so would filter unseen."""
    text = entry.strip()
    site = site_of(text)
    # A bare word is a publisher's name far more often than a host or a top-level domain.
    is_host = "." in site or site == "localhost" or "://" in text or text.startswith((".", "*."))
    if _SEPARATOR.search(text) or not (
        is_ip_address(site) or (is_host and _HOST_NAME.fullmatch(site))
    ):
        raise ValueError(f"{entry[:80]!r} is not one domain such as bbc.com; list each on its own")
    return entry


def parent_domains(url: str) -> list[str]:
    """List the host and every domain above it, longest first. An IP address has no parents."""
    host = host_of(url)
    if is_ip_address(host):
        return [host]
    labels = host.split(".")
    return [".".join(labels[start:]) for start in range(len(labels))] if host else []


def matches(url: str, domains: Iterable[str]) -> bool:
    """Whether `url` is on one of `domains` or under it."""
    parents = parent_domains(url)
    return any(site_of(domain) in parents for domain in domains)


def registrable_domain(url: str) -> str:
    """Return the registered domain, such as `bbc.co.uk`, by the bundled public suffix list."""
    host = host_of(url)
    return host if is_ip_address(host) else _suffixes().privatesuffix(host) or host


def has_public_suffix(host: str) -> bool:
    return _suffixes().privatesuffix(host, accept_unknown=False) is not None


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


@lru_cache(maxsize=1024)
def canonical_url(url: str) -> str:
    """Remove tracking, the fragment and any AMP wrapper. The result can still be fetched."""
    url = url.strip()
    if cached := _AMP_CACHE.fullmatch(url):
        url = ("https://" if cached[1] else "http://") + cached[2]
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    user, at, host = parts.netloc.rpartition("@")
    host = host.lower().removesuffix(_DEFAULT_PORTS.get(parts.scheme, ""))
    kept = [
        pair
        for pair in parts.query.split("&")
        if pair
        and not _TRACKING.fullmatch(pair.partition("=")[0])
        and not _AMP_PARAMETER.fullmatch(pair)
    ]
    return urlunsplit((parts.scheme, user + at + host, parts.path or "/", "&".join(kept), ""))


@lru_cache(maxsize=1024)
def url_key(url: str) -> str:
    """Return a key that a story's plain, secure, mobile and AMP addresses share."""
    try:
        parts = urlsplit(canonical_url(url))
    except ValueError:
        return url
    host = re.sub(r"^(www|m|amp)\.(?=.+\.)", "", parts.netloc)
    path = _AMP_PATH.sub("", unquote(parts.path)).rstrip("/")
    return f"{host}{path}?{'&'.join(sorted(parts.query.split('&')))}".removesuffix("?")
