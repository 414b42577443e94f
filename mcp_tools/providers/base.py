"""What every source of search results looks like."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from mcp_tools.cache import Cache
from mcp_tools.dates import known_date
from mcp_tools.errors import ToolError
from mcp_tools.query import Query
from mcp_tools.records import Page
from mcp_tools.settings import Settings
from mcp_tools.workers import Parsers
from news_common.guard import GuardedHttp
from news_common.text import storable

_Text = Annotated[str, BeforeValidator(lambda text: storable(text) if type(text) is str else "")]


class Hit(BaseModel, frozen=True):
    """One result. It takes whatever the provider sent: a bad field becomes empty or unknown."""

    url: _Text
    title: _Text = ""
    snippet: _Text = ""
    publisher: _Text = ""
    published: Annotated[datetime | None, BeforeValidator(known_date)] = None
    loose: bool = False
    """It has few of the query's words, so it ranks below the other providers' results."""


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    problems: list[ToolError] = field(default_factory=list)
    """Parts that could not be searched, such as one feed of many: results may be missing."""


@dataclass(frozen=True)
class Resources:
    settings: Settings
    http: GuardedHttp
    cache: Cache
    parsers: Parsers


class Provider(ABC):
    """A missing setting is a `ConfigError` from the constructor; a failed search a `ToolError`."""

    name: str

    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self.settings = resources.settings

    @abstractmethod
    async def search(self, query: Query) -> Found:
        """Best first. Dates and domains are checked again afterwards."""

    async def prepare(self) -> str:
        """Load what searches need, ahead of the first. Returns a few words for the operator."""
        return ""

    async def stored_page(self, url: str) -> Page | None:
        """The whole text, from a provider that holds it."""
        return None
