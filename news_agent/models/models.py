"""The service's models, opened once."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import BaseModel

from news_agent.contract.errors import NewsAgentError
from news_agent.models.breaker import BreakerState
from news_agent.models.dialect import Dialect
from news_agent.models.endpoint import Endpoint
from news_agent.models.metering import Meter
from news_agent.models.prices import read_prices
from news_agent.models.run_models import Role, RunModels
from news_agent.settings import Settings
from news_common.files import ConfigError

if TYPE_CHECKING:
    from news_agent.models.cache import Cache

_OPENAI_URL = "https://api.openai.com/v1"
_PROBE_BUDGET = 10_000


@dataclass(frozen=True)
class ModelProbe:
    role: Role
    model: str
    ok: bool
    detail: str


class Probe(BaseModel):
    ok: bool


class Models:
    def __init__(self, endpoints: Mapping[Role, Endpoint], cache_seconds: float) -> None:
        self._endpoints = endpoints
        self._cache_seconds = cache_seconds

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator["Models | None"]:
        """None when no model is set."""
        prices = read_prices(settings.model_prices)
        if not settings.has_model:
            yield None
            return
        key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else ""
        if not (key.isascii() and key.isprintable()):
            raise ConfigError("OPENAI_API_KEY has characters that no key has. Paste it again.")
        # Its libraries take over a second to import, which extractive mode is spared.
        from news_agent.models.wire import Wire

        base_url = (settings.openai_base_url or _OPENAI_URL).rstrip("/")
        wire = Wire(base_url.removesuffix("/chat/completions"), settings.openai_api_key)
        at_openai = str(urlsplit(base_url).hostname).endswith(".openai.com")
        names: dict[Role, str] = {"main": settings.main_model, "small": settings.small_model}
        endpoints: dict[str, Endpoint] = {}
        for role, model in names.items():
            if model not in endpoints:
                endpoints[model] = Endpoint(
                    model,
                    variable=f"NEWS_AGENT_{role.upper()}_MODEL",
                    wire=wire,
                    dialect=Dialect(model, settings.reasoning_effort, at_openai=at_openai),
                    price=prices.get(model),
                    settings=settings,
                )
        try:
            by_role = {role: endpoints[model] for role, model in names.items()}
            yield cls(by_role, settings.model_cache_seconds)
        finally:
            await wire.close()

    def for_run(self, meter: Meter, cache: "Cache | None" = None) -> RunModels:
        return RunModels(self._endpoints, meter, cache, self._cache_seconds)

    def breakers(self) -> dict[str, BreakerState]:
        return {endpoint.model: endpoint.breaker.state for endpoint in self._endpoints.values()}

    async def probe(self) -> list[ModelProbe]:
        """Makes one tiny call of each kind that runs make: a server's list proves nothing."""
        return [await self._probe(role) for role in self._endpoints]

    async def _probe(self, role: Role) -> ModelProbe:
        run = self.for_run(Meter(_PROBE_BUDGET))
        messages = [{"role": "user", "content": 'Reply with exactly this JSON: {"ok": true}'}]
        try:
            if role == "main":
                async for _ in run.stream(messages, step="probe", max_tokens=30):
                    pass
            else:
                await run.structured(Probe, messages, step="probe", role=role, max_tokens=30)
        except NewsAgentError as error:
            return ModelProbe(role, run.model_name(role), ok=False, detail=error.message)
        detail = "streams text" if role == "main" else "gives JSON"
        return ModelProbe(role, run.model_name(role), ok=True, detail=detail)
