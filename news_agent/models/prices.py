"""What tokens cost, where the operator has said."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from news_common.files import ConfigError

_NUMBER = r"\s*\$?(\d+(?:\.\d*)?|\.\d+)\s*"
_ENTRY = re.compile(f"([^=]+)={_NUMBER}/{_NUMBER}")


@dataclass(frozen=True)
class Price:
    input_per_million: float
    output_per_million: float

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        return (
            input_tokens * self.input_per_million + output_tokens * self.output_per_million
        ) / 1e6


def read_prices(entries: Iterable[str]) -> dict[str, Price]:
    prices = {}
    for entry in entries:
        if not (found := _ENTRY.fullmatch(entry)):
            raise ConfigError(
                f"NEWS_AGENT_MODEL_PRICES: {entry!r} should read MODEL=INPUT/OUTPUT, "
                "per million tokens, such as gpt-6-luna=0.10/0.50."
            )
        prices[found[1].strip()] = Price(float(found[2]), float(found[3]))
    return prices
