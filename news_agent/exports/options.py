"""What shapes an export."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from news_agent.contract.files import Audience, Theme
from news_agent.contract.requests import Text

MAX_SLIDES = 60

_AUDIENCE_NAMES: dict[Audience, str] = {
    "general": "general public everyone beginner student reader client customer team colleague",
    "executive": "executive exec board leadership management manager director ceo boss investor",
    "analyst": "analyst technical expert researcher specialist engineer editor journalist auditor",
}
AUDIENCE_WORDS: dict[str, Audience] = {
    name + plural: audience
    for audience, names in _AUDIENCE_NAMES.items()
    for name in names.split()
    for plural in ("", "s")
}


def _audience_named(value: object) -> object:
    return AUDIENCE_WORDS.get(value.strip().lower(), value) if isinstance(value, str) else value


class ExportOptions(BaseModel, frozen=True):
    slides: int | None = Field(
        None, ge=1, le=MAX_SLIDES, description="The length of a deck, all slides counted."
    )
    theme: Theme = "light"
    audience: Annotated[Audience, BeforeValidator(_audience_named)] = Field(
        "general",
        description="`executive`: the summary and the best-backed findings. "
        "`analyst`: everything, with the evidence for each sentence.",
    )
    title: Text | None = Field(None, max_length=160, description="In place of the answer's own.")
    author: Text | None = Field(None, max_length=160)
    organisation: Text | None = Field(None, max_length=160)
    logo: str | None = Field(
        None, description="A PNG or JPEG, as base64 or a `data:` address. Send it with POST."
    )
