"""The agent's settings, read once from the environment and `.env`."""

from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import SettingsConfigDict

from news_common.settings import CommaList, EnvSettings, HttpAddress, Networks

ModelProvider = Literal["openai", "azure", "anthropic", "gemini"]
# The longer spellings are LangChain's.
MODEL_PREFIXES: dict[str, ModelProvider] = {
    "openai:": "openai",
    "azure:": "azure",
    "azure_openai:": "azure",
    "anthropic:": "anthropic",
    "gemini:": "gemini",
    "google_genai:": "gemini",
}


def _read_allowances(value: object) -> object:
    if not isinstance(value, str):
        return value
    allowances = {}
    for entry in filter(str.strip, value.split(",")):
        name, _, tokens = (part.strip() for part in entry.rpartition("="))
        if not name or not (tokens.isdecimal() or tokens == "unlimited"):
            raise ValueError("each entry must read NAME=TOKENS or NAME=unlimited")
        allowances[name] = int(tokens) if tokens.isdecimal() else None
    return allowances


Allowances = Annotated[dict[str, int | None], BeforeValidator(_read_allowances)]


def _read_questions(value: object) -> object:
    if not isinstance(value, str):
        return value
    return [question.strip() for question in value.split(";") if question.strip()]


class Settings(EnvSettings):
    model_config = SettingsConfigDict(env_prefix="NEWS_AGENT_")

    # Serving
    host: str = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    gateway_secret: SecretStr | None = None
    gateway_secret_old: SecretStr | None = None
    trust_network: bool = False
    groups_header: str | None = Field(None, pattern=r"^[A-Za-z0-9-]+$")
    admin_token: SecretStr | None = None
    admin_token_old: SecretStr | None = None
    public_url: HttpAddress | None = None
    authorization_server: HttpAddress | None = None
    authorization_scopes: CommaList = []
    cors_origins: CommaList = []
    desk: bool = True
    example_questions: Annotated[list[str], BeforeValidator(_read_questions)] = [
        "What is the latest on the world economy?",
        "What are today's top stories?",
        "What is new in artificial intelligence?",
    ]
    keepalive_seconds: PositiveFloat = 15
    mcp_wait_seconds: PositiveFloat = 45
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"

    # Store
    postgres_uri: SecretStr | None = Field(None, validation_alias="POSTGRES_CHECKPOINTER_URI")
    postgres_listen_uri: SecretStr | None = None
    postgres_pool_size: int = Field(10, ge=2)
    data_dir: Path = platformdirs.user_data_path("news-agent")
    retention_days: PositiveFloat | None = None

    # Runs
    max_running: PositiveInt = 200
    max_running_per_user: PositiveInt = 20
    max_attempts: PositiveInt = 4
    takeover_seconds: float = Field(8, ge=1)
    shutdown_seconds: float = Field(10, ge=0)
    approval_days: PositiveFloat = 7

    # Models
    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_base_url: HttpAddress | None = Field(None, validation_alias="OPENAI_BASE_URL")
    main_model: str = "gpt-6.2-sol"
    small_model: str = "gpt-6-luna"
    small_base_url: HttpAddress | None = None
    small_api_key: SecretStr | None = None
    fallback_model: str | None = None
    fallback_base_url: HttpAddress | None = None
    fallback_api_key: SecretStr | None = None
    azure_endpoint: HttpAddress | None = Field(None, validation_alias="AZURE_OPENAI_ENDPOINT")
    azure_api_key: SecretStr | None = Field(None, validation_alias="AZURE_OPENAI_API_KEY")
    azure_api_version: str | None = Field(None, validation_alias="OPENAI_API_VERSION")
    anthropic_api_key: SecretStr | None = Field(None, validation_alias="ANTHROPIC_API_KEY")
    anthropic_base_url: HttpAddress | None = Field(None, validation_alias="ANTHROPIC_BASE_URL")
    google_api_key: SecretStr | None = Field(None, validation_alias="GOOGLE_API_KEY")
    gemini_api_key: SecretStr | None = Field(None, validation_alias="GEMINI_API_KEY")
    gemini_base_url: HttpAddress | None = Field(None, validation_alias="GOOGLE_GEMINI_BASE_URL")
    reasoning_effort: str | None = None
    model_prices: CommaList = []
    model_timeout_seconds: PositiveFloat = 60
    model_retries: int = Field(2, ge=0)
    model_requests_per_minute: PositiveInt | None = None
    model_cache_seconds: float = Field(600, ge=0)
    check_model: str | None = None
    context_tokens: int = Field(6000, ge=200)
    brief_context_tokens: int = Field(16_000, ge=200)
    answer_tokens: PositiveInt = 2000
    brief_tokens: PositiveInt = 4000

    # Tools
    mcp_uri: HttpAddress | None = Field(None, validation_alias="MCP_URI")
    tools_token: SecretStr | None = Field(None, validation_alias="NEWS_TOOLS_TOKEN")
    mcp_servers: Path | None = None
    tool_timeout_seconds: PositiveFloat = 30
    page_wait_seconds: PositiveFloat = 3

    # Briefs, watches, learning, plug-ins, exports
    brief_cache_hours: float = Field(24, ge=0)
    min_watch_seconds: PositiveFloat = 300
    channels: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    webhook_secret_old: SecretStr | None = None
    webhook_allow_networks: Networks = []
    tools_allow_networks: Networks = Field([], validation_alias="NEWS_TOOLS_ALLOW_NETWORKS")
    learning: bool = False
    plugins: CommaList = []
    required_plugins: CommaList = []
    plugin_timeout_seconds: PositiveFloat = 10

    # Limits
    max_body_bytes: PositiveInt = 1_048_576
    max_query_chars: PositiveInt = 100_000
    max_id_chars: PositiveInt = 200
    max_metadata_bytes: PositiveInt = 4096
    max_schema_bytes: PositiveInt = 16_384
    max_list_items: PositiveInt = 5000
    max_body_values: PositiveInt = 50_000
    max_check_claims: PositiveInt = 200
    max_check_sources: PositiveInt = 20
    max_export_turns: PositiveInt = 1000
    max_queued_checks: PositiveInt = 100
    max_queued_runs: PositiveInt = 20
    max_search_chars: PositiveInt = 1000
    max_shares: PositiveInt = 200
    max_watches: PositiveInt = 20
    max_check_searches: PositiveInt = 12
    max_documents: PositiveInt = 500
    max_run_documents: PositiveInt = 20
    max_document_bytes: PositiveInt = 20 * 2**20
    max_document_unpacked_bytes: PositiveInt = 200 * 2**20
    max_document_pages: PositiveInt = 1000
    max_document_chars: PositiveInt = 1_500_000
    convert_seconds: PositiveFloat = 50
    run_deadline_seconds: PositiveFloat = 180
    brief_deadline_seconds: PositiveFloat = 900
    run_token_budget: PositiveInt = 100_000
    brief_token_budget: PositiveInt = 400_000
    daily_token_allowance: PositiveInt | None = None
    user_allowances: Allowances = {}
    group_allowances: Allowances = {}

    def link(self, path: str) -> str:
        """Return a route's address under the public one; with none set, the path alone."""
        return (self.public_url or "").rstrip("/") + path

    @property
    def has_allowances(self) -> bool:
        return bool(self.daily_token_allowance or self.user_allowances or self.group_allowances)

    @property
    def has_model(self) -> bool:
        names_provider = self.main_model.startswith(tuple(MODEL_PREFIXES))
        return bool(
            self.openai_api_key or self.openai_base_url or self.azure_endpoint or names_provider
        )
