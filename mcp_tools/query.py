"""A search with its time window worked out."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Self

from mcp_tools.records import SearchArguments
from news_common.domains import parent_domains

# Room for what our own filters and the merging of duplicates will remove.
_SPARE_RESULTS = 5
_EARLIEST = date(1000, 1, 1)


@dataclass(frozen=True)
class Query:
    text: str
    count: int
    start: datetime | None = None
    end: datetime | None = None
    """The last instant wanted; None when the window is still open."""
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    language: str | None = None
    general: bool = False
    """Search the whole web, not only the news, where the provider can."""
    fresh: bool = False
    deadline: float = 0
    """When the search must end, by `time.monotonic`. With none, no turn is waited for."""

    @classmethod
    def of(cls, asked: SearchArguments, now: datetime, deadline: float = 0) -> Self:
        end = None
        if asked.end_date and asked.end_date < now.date():
            end = datetime.combine(max(asked.end_date, _EARLIEST), time.max, UTC)
        starts = [datetime.combine(asked.start_date, time.min, UTC)] if asked.start_date else []
        if asked.days:
            starts.append((end + timedelta.resolution if end else now) - timedelta(asked.days))
        language = (asked.language or "").lower().replace("_", "-").partition("-")[0]
        return cls(
            text=" ".join(asked.query.replace("\x00", " ").split()),
            count=asked.max_results + _SPARE_RESULTS,
            start=max(starts, default=None),
            end=end,
            include_domains=tuple(asked.include_domains),
            exclude_domains=tuple(asked.exclude_domains),
            language=language if len(language) == 2 and language.isascii() else None,
            general=asked.general,
            fresh=asked.fresh,
            deadline=deadline,
        )

    def admits(self, url: str, published: datetime | None) -> bool:
        """Whether a result passes the filters. An undated one does: its page may tell the date."""
        domains = set(parent_domains(url))
        if domains.intersection(self.exclude_domains):
            return False
        if self.include_domains and domains.isdisjoint(self.include_domains):
            return False
        return not published or (self.start or published) <= published <= (self.end or published)

    def shortened(self, chars: int, words: int | None = None) -> str:
        """The text, cut at a word to a provider's limits."""
        text = " ".join(self.text.split()[:words])
        if len(text) <= chars:
            return text
        return text[: chars + 1].rpartition(" ")[0] or text[:chars]

    def site_operator(self) -> str:
        """The `site:` terms that most engines take, for a list short enough to fit a query."""
        terms = " OR ".join(f"site:{domain}" for domain in self.include_domains)
        return f" {terms}" if 0 < len(terms) <= 200 else ""
