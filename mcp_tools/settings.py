"""The tools server's settings."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import SettingsConfigDict

from news_common.logs import Format, Level
from news_common.settings import CommaList, EnvSettings, HttpAddress, Networks

PRODUCT = "news-tools"
VERSION = version("news-agent")

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
_LowerCase = BeforeValidator(str.lower)


class Settings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="NEWS_TOOLS_")

    # Search
    providers: CommaList = Field(["tavily", "gdelt"], min_length=1)
    provider_seconds: PositiveFloat = 8
    search_seconds: PositiveFloat = 25
    rates: CommaList = []
    learning: bool = False
    tavily_url: HttpAddress = "https://api.tavily.com"
    tavily_api_key: SecretStr | None = Field(None, validation_alias="TAVILY_API_KEY")
    gdelt_url: HttpAddress = "https://api.gdeltproject.org"
    brave_url: HttpAddress = "https://api.search.brave.com"
    brave_api_key: SecretStr | None = Field(None, validation_alias="BRAVE_API_KEY")
    searxng_url: HttpAddress | None = None
    feeds: CommaList = []
    archive: UserPath | None = None
    date_order: Annotated[Literal["dmy", "mdy"], _LowerCase] | None = None
    credibility: UserPath | None = None

    # Pages
    allow_networks: Networks = []
    proxy: HttpAddress | None = None
    user_agent: str = Field(
        f"{PRODUCT}/{VERSION} (automated news reader; obeys robots.txt)", pattern=r"^[!-~][ -~]*$"
    )
    max_page_bytes: PositiveInt = 10_000_000
    max_redirects: int = Field(5, ge=0)
    page_seconds: PositiveFloat = 15
    parse_seconds: PositiveFloat = 10
    parsers: PositiveInt = 2
    requests_per_host: PositiveInt = 4

    # Cache
    cache_dir: UserPath = Field(default_factory=lambda: platformdirs.user_cache_path(PRODUCT))
    cache_megabytes: PositiveInt = 256
    search_cache_seconds: float = Field(300, ge=0)
    page_cache_seconds: float = Field(6 * 3600, ge=0)

    # Logs
    log_level: Level | None = None
    log_format: Format = "auto"

    # HTTP
    token: SecretStr | None = None
    token_old: SecretStr | None = None
    trust_network: bool = False
    allowed_hosts: CommaList = []
