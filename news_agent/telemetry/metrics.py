"""Every Prometheus metric. A label's value is ours or the operator's, never a user's or a model's.

They belong to the process, and are kept apart from a host program's default registry.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
)

from news_agent.contract.answers import Verdict
from news_agent.contract.errors import ErrorCode, WarningCode
from news_agent.contract.events import FINAL_STATUSES

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

_PREFIX = "news_agent_"
_STEP_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180)
_RUN_SECONDS = (0.25, 0.5, 1, 2, 3, 4, 6, 8, 12, 20, 30, 60, 180, 600)


def _counter(name: str, meaning: str, **labels: Iterable[str]) -> Counter:
    """Make a counter whose known series start at zero, so that `increase()` misses nothing."""
    counter = Counter(_PREFIX + name, meaning, list(labels), registry=REGISTRY)
    for values in product(*labels.values()):
        counter.labels(*values)
    return counter


def _seconds(name: str, meaning: str, buckets: Sequence[float], *labels: str) -> Histogram:
    name = f"{_PREFIX}{name}_seconds"
    return Histogram(name, meaning, labels, buckets=buckets, registry=REGISTRY)


def _gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(_PREFIX + name, meaning, labels, registry=REGISTRY)


HTTP_REQUESTS = _counter("http_requests", "Requests answered.", method=(), route=(), status=())
HTTP_SECONDS = _seconds("http_reply", "From a request to its headers.", _STEP_SECONDS, "route")

RUNS = _counter("runs", "Runs that ended.", status=FINAL_STATUSES)
RUN_ERRORS = _counter("run_errors", "Runs that failed.", code=ErrorCode)
RUN_WARNINGS = _counter("run_warnings", "Steps that were skipped or degraded.", code=WarningCode)
ANSWERS = _counter("answers", "Answers given.", mode=(), outcome=())
VERDICTS = _counter("verdicts", "Sentences in answers.", verdict=get_args(Verdict))
TAKEOVERS = _counter("takeovers", "Runs offered again.", cause=["process_gone"])
QUEUE_WAIT = _seconds("queue_wait", "From accepting a run to starting it.", _STEP_SECONDS, "kind")
FIRST_TEXT = _seconds("first_text", "From accepting a run to its first text.", _RUN_SECONDS, "kind")
ATTEMPT_SECONDS = _seconds("attempt", "The work of one attempt at a run.", _RUN_SECONDS, "kind")
NODE_SECONDS = _seconds("node", "The work of a node or plug-in.", _STEP_SECONDS, "node")

MODEL_CALLS = _counter("model_calls", "Model calls, retries included.", model=(), outcome=())
MODEL_SECONDS = _seconds("model_call", "A whole model call.", _STEP_SECONDS, "model")
MODEL_TOKENS = _counter("model_tokens", "Tokens spent.", model=(), step=(), direction=())
MODEL_COST = _counter("model_cost", "Cost, at NEWS_AGENT_MODEL_PRICES.", model=())
TOOL_CALLS = _counter("tool_calls", "MCP tool calls.", server=(), tool=(), outcome=())
TOOL_SECONDS = _seconds("tool_call", "A whole tool call.", _STEP_SECONDS, "server", "tool")
PROVIDER_SEARCHES = _counter("provider_searches", "Searches.", provider=(), outcome=())
CACHE_LOOKUPS = _counter("cache_lookups", "Look-ups in a cache.", cache=(), result=())

# These are set at each scrape.
STORE_UP = _gauge("store_up", "1 if the database answers and is not full.")
QUEUE_RUNS = _gauge("queue_runs", "Unfinished runs of all replicas.", "state")
QUEUE_OLDEST = _gauge("queue_oldest_seconds", "The age of the oldest run that lacks only a worker.")
BREAKER_OPEN = _gauge("model_breaker_open", "1 until a failing model answers again.", "model")
MCP_SERVER_UP = _gauge("mcp_server_up", "1 while the server is connected.", "server")
