"""The colours of every format. Text has a contrast of at least 4.5 to 1 on paper and panel."""

from dataclasses import dataclass

from news_agent.contract.files import Theme

_SHARED = {"supported": "accent", "analysis": "muted", "background": "muted", "ruled": "muted"}


def colour_name(name: str) -> str:
    """Name the colour of a verdict or a mark."""
    return _SHARED.get(name, name)


@dataclass(frozen=True)
class Palette:
    """Hexadecimal RGB. Two of the colours are named for the verdict that they mark."""

    paper: str
    panel: str
    rule: str
    ink: str
    muted: str
    accent: str
    unsupported: str
    unsure: str

    def of(self, name: str) -> str:
        colour: str = getattr(self, colour_name(name))
        return colour


PALETTES: dict[Theme, Palette] = {
    "light": Palette(
        paper="FFFFFF",
        panel="F1F5F6",
        rule="D3DCE0",
        ink="15222C",
        muted="566570",
        accent="0A6870",
        unsupported="B3261E",
        unsure="8A5700",
    ),
    "dark": Palette(
        paper="111A21",
        panel="1B2831",
        rule="33444F",
        ink="E9EFF2",
        muted="A0B0BA",
        accent="63CCCB",
        unsupported="FF9A8F",
        unsure="F0C05A",
    ),
}
