"""The tools' arguments and results. Their descriptions are what a client's model reads."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from news_common.domains import require_site, site_of
from news_common.settings import CommaList

Credibility = Literal["high", "medium", "unverified"]
_Day = Annotated[date, BeforeValidator(lambda day: day[:10] if isinstance(day, str) else day)]
_FRESH = Field(False, description="Bypass the cache.")


class _Arguments(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, object]) -> dict[str, object]:
        """Models fill the options they don't want with null or an empty string."""
        return {name: value for name, value in given.items() if value not in (None, "")}


class SearchArguments(_Arguments):
    query: str = Field(
        min_length=1, max_length=8000, description="A few keywords, or a short question."
    )
    max_results: int = Field(8, ge=1, le=50)
    days: int | None = Field(
        None, ge=1, le=36500, description="Only this many days, back from end_date or from now."
    )
    start_date: _Day | None = Field(None, description="First day, YYYY-MM-DD in UTC, inclusive.")
    end_date: _Day | None = Field(None, description="Last day, YYYY-MM-DD in UTC, inclusive.")
    include_domains: CommaList = Field(
        [], max_length=300, description="Only these sites and their subdomains, such as bbc.com."
    )
    exclude_domains: CommaList = Field([], max_length=300, description="Never these sites.")
    language: str | None = Field(
        None, max_length=35, description="Preferred language of the articles, such as en or de."
    )
    general: bool = Field(
        False, description="Search the whole web, not only the news: for background questions."
    )
    fresh: bool = _FRESH

    @field_validator("include_domains", "exclude_domains")
    @classmethod
    def _sites(cls, domains: list[str]) -> list[str]:
        return sorted({site_of(require_site(domain)) for domain in domains})

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.start_date and self.end_date and self.start_date > self.end_date:
            raise ValueError("start_date is after end_date")
        return self


class ScrapeArguments(_Arguments):
    url: str = Field(min_length=1, description="An http(s) address; the scheme may be left out.")
    max_chars: int = Field(20_000, ge=1, le=500_000, description="The most text to return.")
    offset: int = Field(0, ge=0, description="The next_offset of the part before.")
    fresh: bool = _FRESH
    no_store: bool = Field(
        False, description="Keep the page out of the cache, as for a private address."
    )


class Article(BaseModel, frozen=True):
    url: str
    title: str
    publisher: str
    published: datetime | None
    snippet: str
    credibility: Credibility
    credibility_reason: str
    provider: str


class Failure(BaseModel, frozen=True):
    provider: str
    code: str
    message: str


class SearchResult(BaseModel, frozen=True):
    articles: list[Article]
    failures: list[Failure]


class Link(BaseModel, frozen=True):
    title: str
    url: str


class Page(BaseModel, frozen=True, json_schema_serialization_defaults_required=True):
    url: str
    title: str = ""
    publisher: str = ""
    published: datetime | None = None
    authors: list[str] = []
    language: str | None = None
    kind: Literal["article", "listing"] = "article"
    read: Literal["full", "partial"] = "full"
    markdown: str
    links: list[Link] = []


class ScrapeResult(Page, frozen=True):
    next_offset: int | None
    total_chars: int
    credibility: Credibility
    credibility_reason: str
