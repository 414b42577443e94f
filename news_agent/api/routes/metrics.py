"""The Prometheus scrape."""

from contextlib import suppress

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from news_agent.api.dependencies import Running
from news_agent.store import StoreUnavailable, status
from news_agent.telemetry import metrics

router = APIRouter(include_in_schema=False)


@router.get("/metrics")
async def scrape(service: Running) -> Response:
    """Answers without the database too, which is when it is wanted most."""
    queue, is_up = None, False
    with suppress(StoreUnavailable):
        queue = await service.store.read(status.queue)
        await service.store.probe()
        is_up = True
    for gauge in (metrics.QUEUE_RUNS, metrics.BREAKER_OPEN, metrics.MCP_SERVER_UP):
        gauge.clear()
    metrics.STORE_UP.set(is_up)
    metrics.QUEUE_OLDEST.set(queue.oldest_seconds if queue else float("nan"))
    for state in ("queued", "running", "waiting") if queue else ():
        metrics.QUEUE_RUNS.labels(state).set(getattr(queue, state))
    for model, breaker in (service.models.breakers() if service.models else {}).items():
        metrics.BREAKER_OPEN.labels(model).set(breaker != "closed")
    for server in service.toolbox.health():
        metrics.MCP_SERVER_UP.labels(server.name).set(server.state == "up")
    return Response(generate_latest(metrics.REGISTRY), media_type=CONTENT_TYPE_PLAIN_0_0_4)
