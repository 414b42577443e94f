"""What tokens cost, where the operator has said."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from news_agent.models.calls import Tokens
from news_agent.models.servers import split_name
from news_common.files import ConfigError

_NUMBER = r"\s*\$?(\d+(?:\.\d*)?|\.\d+)\s*"
_ENTRY = re.compile(f"([^=]+)={_NUMBER}/{_NUMBER}(?:/{_NUMBER})?(?:/{_NUMBER})?")


@dataclass(frozen=True)
class Price:
    """For a million tokens of each kind."""

    input: float
    output: float
    cache_read: float
    cache_write: float

    def cost(self, tokens: Tokens) -> float:
        uncached = max(0, tokens.input - tokens.cache_read - tokens.cache_write)
        return (
            uncached * self.input
            + tokens.output * self.output
            + tokens.cache_read * self.cache_read
            + tokens.cache_write * self.cache_write
        ) / 1e6


def read_prices(entries: Iterable[str]) -> dict[str, Price]:
    """Return prices by model name. A cache price that is left out is the input price."""
    prices = {}
    for entry in entries:
        if not (found := _ENTRY.fullmatch(entry)):
            raise ConfigError(
                f"NEWS_AGENT_MODEL_PRICES: {entry!r} should read MODEL=INPUT/OUTPUT or "
                "MODEL=INPUT/OUTPUT/CACHE_READ/CACHE_WRITE, per million tokens, "
                "such as gpt-6-luna=0.10/0.50."
            )
        name, *numbers = found.groups(default=found[2])
        prices[split_name(name.strip())[1]] = Price(*map(float, numbers))
    return prices
