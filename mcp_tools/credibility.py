"""Rate publishers from a data file. A rating says nothing about any one story."""

import io
from pathlib import Path
from typing import NamedTuple, cast, get_args

from mcp_tools.records import Credibility
from mcp_tools.tables import read_table
from news_common.domains import parent_domains, registrable_domain, site_of
from news_common.files import ConfigError, read_text

_BUNDLED = Path(__file__).parent / "data" / "credibility.csv"
_COLUMNS = {
    "domain": ("domain", "domains", "site", "website", "host", "url"),
    "credibility": ("credibility", "rating", "level", "tier"),
    "publisher": ("publisher", "name", "outlet", "source"),
    "reason": ("reason", "why", "note", "notes", "comment"),
}


class Rating(NamedTuple):
    publisher: str
    credibility: Credibility
    reason: str


class Ratings:
    def __init__(self, override: Path | None) -> None:
        self._by_domain = _read(_BUNDLED, {})
        if override:
            self._by_domain |= _read(override, self._by_domain)

    def of(self, url: str) -> Rating:
        site = site_of(url)
        for domain in parent_domains(url):
            # A host of other people's sites, such as github.io, lends them no rating.
            if domain in self._by_domain and (
                domain == site or len(domain) >= len(registrable_domain(url))
            ):
                return self._by_domain[domain]
        return Rating(site, "unverified", "This publisher is not in the credibility list.")


def _read(path: Path, earlier: dict[str, Rating]) -> dict[str, Rating]:
    ratings: dict[str, Rating] = {}
    for place, row in read_table(
        io.StringIO(read_text(path)),
        str(path),
        _COLUMNS,
        required={"domain", "credibility"},
        needs="the columns domain and credibility",
    ):
        domain, level = site_of(row["domain"]), row["credibility"].lower()
        if "." not in domain or set(domain) & set(" ,;"):
            raise ConfigError(f"{place}: {row['domain']!r} is not one domain such as bbc.com.")
        if level not in get_args(Credibility):
            raise ConfigError(f"{place}: {level!r} is not high, medium or unverified.")
        if domain in ratings and ratings[domain].credibility != level:
            raise ConfigError(f"{place}: {domain} is already rated {ratings[domain].credibility}.")
        ratings[domain] = Rating(
            " ".join(row.get("publisher", "").split())
            or (earlier[domain].publisher if domain in earlier else domain),
            cast(Credibility, level),
            " ".join(row.get("reason", "").split()) or "Rated by this server's operator.",
        )
    return ratings
