"""Which web provider to ask first, going by how each has done of late."""

import time
from collections.abc import Callable, Sequence

from mcp_tools.providers.base import Provider

_HALF_LIFE_SECONDS = 600
_FAILURE, _EMPTY = 1.0, 0.34


class Standings:
    """Failures and empty results are demerits. They fade, so a provider gets its place back."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._demerits: dict[str, tuple[float, float]] = {}

    def ordered(self, providers: Sequence[Provider]) -> list[Provider]:
        """Rounded, so that small differences leave the operator's order alone."""
        return sorted(providers, key=lambda provider: round(self._now(provider.name)))

    def note(self, name: str, *, failed: bool, found: bool) -> None:
        before = self._now(name)
        after = before / 2 if found else before + (_FAILURE if failed else _EMPTY)
        self._demerits[name] = after, self._clock()

    def _now(self, name: str) -> float:
        demerits, when = self._demerits.get(name, (0.0, 0.0))
        return demerits and demerits * float(0.5 ** ((self._clock() - when) / _HALF_LIFE_SECONDS))
