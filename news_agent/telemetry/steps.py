"""Time, count and trace the steps of a run. Spans follow the GenAI and MCP conventions."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from prometheus_client import Counter, Histogram

from news_agent.contract.answers import StepUsage
from news_agent.contract.errors import NewsAgentError
from news_agent.telemetry import metrics
from news_common.tracing import Attributes, annotate, span

_PROVIDER_NAMES = {"azure": "azure.ai.openai", "gemini": "gcp.gemini"}


@contextmanager
def node(name: str, *harmless: type[Exception]) -> Iterator[None]:
    with (
        metrics.NODE_SECONDS.labels(name).time(),
        span(name, {"news_agent.node": name}, harmless=harmless),
    ):
        yield


@contextmanager
def model_call(
    provider: str, model: str, step: str, max_tokens: int, *, streamed: bool
) -> Iterator[None]:
    attributes: Attributes = {
        "gen_ai.operation.name": "chat",
        # The conventions name the protocol here, whoever serves it.
        "gen_ai.provider.name": _PROVIDER_NAMES.get(provider, provider),
        "gen_ai.request.model": model,
        "gen_ai.request.max_tokens": max_tokens,
        "gen_ai.request.stream": streamed,
        "news_agent.step": step,
    }
    with (
        _counted(metrics.MODEL_CALLS, metrics.MODEL_SECONDS, model),
        span(f"chat {model}", attributes, kind="CLIENT"),
    ):
        yield


def model_spent(spent: StepUsage) -> None:
    """Count a call's tokens and cost. Call this inside `model_call`."""
    metrics.MODEL_TOKENS.labels(spent.model, spent.step, "input").inc(spent.input_tokens)
    metrics.MODEL_TOKENS.labels(spent.model, spent.step, "output").inc(spent.output_tokens)
    if spent.cost is not None:
        metrics.MODEL_COST.labels(spent.model).inc(spent.cost)
    annotate(
        {
            "gen_ai.usage.input_tokens": spent.input_tokens,
            "gen_ai.usage.output_tokens": spent.output_tokens,
        }
    )


@contextmanager
def tool_call(server: str, tool: str) -> Iterator[None]:
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": tool,
        "mcp.method.name": "tools/call",
        "news_agent.mcp_server": server,
    }
    with (
        _counted(metrics.TOOL_CALLS, metrics.TOOL_SECONDS, server, tool),
        span(f"tools/call {tool}", attributes, kind="CLIENT"),
    ):
        yield


def cache_lookup(cache: str, *, hit: bool) -> None:
    metrics.CACHE_LOOKUPS.labels(cache, "hit" if hit else "miss").inc()


@contextmanager
def _counted(calls: Counter, seconds: Histogram, *labels: str) -> Iterator[None]:
    started, outcome = perf_counter(), "internal_error"
    try:
        yield
        outcome = "ok"
    except NewsAgentError as error:
        outcome = error.code
        raise
    except asyncio.CancelledError:
        outcome = "cancelled"
        raise
    finally:
        calls.labels(*labels, outcome).inc()
        seconds.labels(*labels).observe(perf_counter() - started)
