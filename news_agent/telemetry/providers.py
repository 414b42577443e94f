"""The search providers' health, from what the tools server says with each result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from news_agent.telemetry import metrics
from news_common.outcomes import META_KEY

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
# The server may be anybody's, so it cannot be left to name series without end.
_MOST_SERIES = 100


@dataclass
class ProviderHealth:
    name: str
    state: Literal["up", "down"] = "up"
    failures_in_a_row: int = 0
    last_ok_at: datetime | None = None
    last_failed_at: datetime | None = None
    last_error: str | None = None


class ProviderWatch:
    def __init__(self) -> None:
        self._providers: dict[str, ProviderHealth] = {}
        self._series: set[tuple[str, str, str]] = set()

    def health(self) -> list[ProviderHealth]:
        """Report on the providers that have been asked since this process started."""
        return list(self._providers.values())

    def note(self, meta: Mapping[str, object] | None) -> None:
        outcomes = meta.get(META_KEY) if meta else None
        for entry in outcomes[:_MOST_SERIES] if isinstance(outcomes, list) else ():
            match entry:
                case ["provider", str(name), str(code)] if self._admits("provider", name, code):
                    metrics.PROVIDER_SEARCHES.labels(name, code).inc()
                    _update(self._providers.setdefault(name, ProviderHealth(name)), code)
                case ["cache", str(name), str(result)] if self._admits("cache", name, result):
                    metrics.CACHE_LOOKUPS.labels(name, result).inc()

    def _admits(self, part: str, name: str, outcome: str) -> bool:
        series = (part, name, outcome)
        has_room = len(self._series) < _MOST_SERIES
        if series not in self._series and has_room and all(map(_NAME.fullmatch, series)):
            self._series.add(series)
        return series in self._series


def _update(health: ProviderHealth, code: str) -> None:
    now = datetime.now(UTC)
    if code == "ok":
        health.state, health.failures_in_a_row, health.last_ok_at = "up", 0, now
    else:
        health.state, health.last_failed_at, health.last_error = "down", now, code
        health.failures_in_a_row += 1
