"""The service's models, opened once."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import BaseModel

from news_agent.contract.errors import NewsAgentError
from news_agent.models.breaker import BreakerState
from news_agent.models.endpoint import Endpoint
from news_agent.models.metering import Meter
from news_agent.models.prices import read_prices
from news_agent.models.run_models import RunModels, Warn
from news_agent.models.servers import ModelServer, Role, find_servers
from news_agent.settings import Settings

if TYPE_CHECKING:
    from news_agent.models.cache import Cache

_PROBE_BUDGET = 10_000


@dataclass(frozen=True)
class ModelProbe:
    role: Role
    server: ModelServer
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
        if not (servers := find_servers(settings)):
            yield None
            return
        # Their libraries take over a second to import, which extractive mode is spared.
        from news_agent.models.providers import http_client, trusted_roots
        from news_agent.models.wire import Wire

        roots = trusted_roots()
        async with AsyncExitStack() as clients:
            # Roles that name the same model at the same server share its breaker and pacing.
            endpoints = {}
            for server in dict.fromkeys(servers.values()):
                wire = Wire(server, await clients.enter_async_context(http_client(server, roots)))
                endpoints[server] = Endpoint(server, wire, prices.get(server.model), settings)
            by_role = {role: endpoints[server] for role, server in servers.items()}
            yield cls(by_role, settings.model_cache_seconds)

    def for_run(
        self, meter: Meter, cache: "Cache | None" = None, warn: Warn = lambda code, message: None
    ) -> RunModels:
        """`warn` hears when the fallback stands in, and when a content filter ends a text."""
        return RunModels(self._endpoints, meter, cache, self._cache_seconds, warn)

    def breakers(self) -> dict[str, BreakerState]:
        """Return each breaker's state by model name, with the role if two servers share it."""
        named: dict[str, Endpoint] = {}
        for role, endpoint in self._endpoints.items():
            if endpoint not in named.values():
                name = f"{endpoint.model} ({role})" if endpoint.model in named else endpoint.model
                named[name] = endpoint
        return {name: endpoint.breaker.state for name, endpoint in named.items()}

    async def probe(self) -> list[ModelProbe]:
        """Makes one tiny call of each kind that runs make: a server's list proves nothing."""
        return [await self._probe(role) for role in self._endpoints]

    async def _probe(self, role: Role) -> ModelProbe:
        endpoint = self._endpoints[role]
        # Alone, or the fallback would answer for it.
        run = Models({"main": endpoint, "small": endpoint}, 0).for_run(Meter(_PROBE_BUDGET))
        messages = [{"role": "user", "content": 'Reply with exactly this JSON: {"ok": true}'}]
        abilities = []
        try:
            if role != "small":
                async for _ in run.stream(messages, step="probe", max_tokens=30):
                    pass
                abilities.append("streams text")
            if role != "main":
                await run.structured(Probe, messages, step="probe", max_tokens=30)
                abilities.append("gives JSON")
        except NewsAgentError as error:
            return ModelProbe(role, endpoint.server, ok=False, detail=error.message)
        return ModelProbe(role, endpoint.server, ok=True, detail=" and ".join(abilities))
