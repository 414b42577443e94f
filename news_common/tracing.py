"""OpenTelemetry spans, set by the standard `OTEL_*` variables. Off, a span is a no-op.

Attributes are names, ids and counts. No span holds a prompt, a query, an address or a message.
"""

import atexit
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, Literal

import structlog

from news_common.settings import environment

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.trace import Tracer

log = structlog.get_logger()

Attributes = Mapping[str, str | int | float | bool | list[str]]
SpanKindName = Literal["INTERNAL", "SERVER", "CLIENT", "CONSUMER"]

_ENDPOINTS = {"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"}
_OTLP = {"http/protobuf": "otlp_proto_http", "grpc": "otlp_proto_grpc"}
_FLUSH_SECONDS = 1.5
_NO_SPAN = nullcontext()

_tracer: "Tracer | None" = None
_own_provider: "TracerProvider | None" = None


def start_tracing(service: str) -> None:
    """Start exporting spans, unless the host program already does. A fault is only logged."""
    global _tracer, _own_provider
    if _tracer:
        return
    if api := sys.modules.get("opentelemetry.trace"):
        hosts = api.get_tracer_provider()
        if not isinstance(hosts, api.ProxyTracerProvider | api.NoOpTracerProvider):
            _tracer = hosts.get_tracer(service)
            return
    env = {name: value for name, value in environment().items() if name.startswith("OTEL_")}
    if not (exporters := _exporters(env)):
        return
    os.environ.update(env)  # The SDK does not read `.env`.
    try:
        _own_provider = _provider(service, exporters)
    except (ImportError, KeyError):
        remedy = "Install the `otel` extra, which exports by OTLP over http/protobuf."
        log.error("tracing_off", exporters=exporters, remedy=remedy)
    except ValueError as error:
        log.error("tracing_off", remedy="Check the OTEL_* variables.", exc_info=error)
    else:
        _tracer = _own_provider.get_tracer(service)
        atexit.register(flush_spans)


def flush_spans() -> None:
    """Gives up quickly on an OTLP endpoint that is away, where the SDK would hold up the exit."""
    if _own_provider:
        flushing = threading.Thread(target=_own_provider.force_flush, daemon=True)
        try:
            flushing.start()
        except RuntimeError:  # Python 3.12 starts no thread once it is exiting.
            _own_provider.force_flush()
        else:
            flushing.join(_FLUSH_SECONDS)


def span(
    name: str,
    attributes: Attributes | None = None,
    *,
    kind: SpanKindName = "INTERNAL",
    parent: Mapping[str, Any] | None = None,
    harmless: tuple[type[Exception], ...] = (),
) -> AbstractContextManager[None]:
    """Open a child of the current span or, given a `parent`, of the `traceparent` in it."""
    return _span(_tracer, name, attributes, kind, parent, harmless) if _tracer else _NO_SPAN


def annotate(attributes: Attributes, *, name: str | None = None, error: str | None = None) -> None:
    """Add to the current span. `error` is a code or a type, and marks it as failed."""
    if not _tracer:
        return
    from opentelemetry import trace

    current = trace.get_current_span()
    current.set_attributes(attributes)
    if name:
        current.update_name(name)
    if error:
        current.set_attribute("error.type", error)
        current.set_status(trace.StatusCode.ERROR)


def trace_context() -> dict[str, str]:
    """Return the current span's `traceparent` and `tracestate`, to continue the trace elsewhere."""
    carrier: dict[str, str] = {}
    if _tracer:
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        TraceContextTextMapPropagator().inject(carrier)
    return carrier


@contextmanager
def _span(
    tracer: "Tracer",
    name: str,
    attributes: Attributes | None,
    kind: SpanKindName,
    parent: Mapping[str, Any] | None,
    harmless: tuple[type[Exception], ...],
) -> Iterator[None]:
    from opentelemetry.context import Context
    from opentelemetry.trace import SpanKind
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    context = None
    if parent is not None:
        carrier = {key: value for key, value in parent.items() if isinstance(value, str)}
        context = TraceContextTextMapPropagator().extract(carrier, Context())
    # The SDK would record an exception with its message.
    with tracer.start_as_current_span(
        name,
        context,
        SpanKind[kind],
        attributes,
        record_exception=False,
        set_status_on_exception=False,
    ):
        try:
            yield
        except harmless:
            raise
        except Exception as error:
            annotate({}, error=_error_type(error))
            raise


def _error_type(error: BaseException) -> str:
    """Name an error by its code if it is ours, and otherwise by its class."""
    is_ours = type(error).__module__.startswith(("news_", "mcp_tools"))
    code = getattr(error, "code", None) if is_ours else None
    return str(code or type(error).__name__)


def _exporters(env: Mapping[str, str]) -> list[str]:
    """List the configured exporters, by the names under which their packages register them."""
    if env.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return []
    asked = env.get("OTEL_TRACES_EXPORTER", "otlp" if env.keys() & _ENDPOINTS else "none")
    protocol = env.get("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
    protocol = env.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", protocol)
    names = [name.strip() for name in asked.lower().split(",")]
    return [_OTLP.get(protocol, protocol) if n == "otlp" else n for n in names if n != "none"]


def _provider(service: str, exporters: list[str]) -> "TracerProvider":
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create()
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": service}))
    # Not made the global one: libraries that find it there would add spans with content.
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    installed = entry_points(group="opentelemetry_traces_exporter")
    for name in exporters:
        # Standard output may carry MCP.
        options = {"out": sys.stderr} if name == "console" else {}
        provider.add_span_processor(BatchSpanProcessor(installed[name].load()(**options)))
    return provider
