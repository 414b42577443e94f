import secrets
from types import SimpleNamespace

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.agent import ToolsServer
from tests.support.processes import wait_until
from tests.support.stories import STRIKE_QUESTION
from tests.telemetry.watching import python

GATEWAY_SPAN = "00f067aa0ba902b7"


def received(receiver):
    return [
        SimpleNamespace(
            service=attributes(batch.resource)["service.name"],
            trace=span.trace_id.hex(),
            id=span.span_id.hex(),
            parent=span.parent_span_id.hex(),
            name=span.name,
            attributes=attributes(span),
        )
        for request in receiver.requests
        for batch in ExportTraceServiceRequest.FromString(request.body).resource_spans
        for scope in batch.scope_spans
        for span in scope.spans
    ]


def attributes(holder):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in holder.attributes}


def traced(user, sampled="01"):
    trace = secrets.token_hex(16)
    user.headers["traceparent"] = f"00-{trace}-{GATEWAY_SPAN}-{sampled}"
    return trace


def paths(receiver, trace, *awaited):
    """Each span by the names from the gateway down to it, once those have come."""

    def complete():
        spans = {span.id: span for span in received(receiver) if span.trace == trace}

        def path(span):
            above = spans.get(span.parent)
            return f"{path(above)} > {span.name}" if above else span.name

        found = {path(span): span for span in spans.values()}
        return found.keys() >= set(awaited) and found

    return wait_until(complete, what=awaited)


RUN = "POST /v1/runs > invoke_agent chat"
SEARCH = f"{RUN} > tools_node > tools/call get_latest_news > tools/call get_latest_news"


def test_one_trace_runs_from_the_gateway_to_the_provider_without_content(user, receiver):
    trace = traced(user)

    log = user.ask(STRIKE_QUESTION, nodes=["quoting"])

    writer, provider = f"{RUN} > llm_node > chat big", f"{SEARCH} > search tavily"
    spans = paths(receiver, trace, writer, provider, f"{RUN} > check_node")
    assert spans["POST /v1/runs"].parent == GATEWAY_SPAN
    assert (spans[RUN].service, spans[provider].service) == ("news-agent", "news-tools")
    assert spans[RUN].attributes["news_agent.run.id"] == log.run_id
    [written] = [step for step in log.answer["usage"]["steps"] if step["step"] == "answer"]
    assert spans[writer].attributes["gen_ai.request.model"] == "big"
    assert spans[writer].attributes["gen_ai.usage.output_tokens"] == written["output_tokens"]
    [plug_in] = [span for span in spans.values() if span.name == "quoting"]
    assert plug_in.attributes["error.type"] == "ExceptionGroup"
    sent = b"".join(request.body for request in receiver.requests)
    assert b"Halvern" not in sent and b"hidden" not in sent and b"/story/" not in sent


def test_a_failure_marks_its_spans_with_the_code(user, web, receiver):
    trace = traced(user)
    web.fail_searches()

    user.ask(STRIKE_QUESTION)

    spans = paths(receiver, trace, SEARCH)
    assert {spans[path].attributes["error.type"] for path in (RUN, SEARCH)} == {
        "search_unavailable"
    }


def test_the_gateways_choice_not_to_sample_holds_and_waiting_is_no_error(user, receiver):
    unsampled = traced(user, sampled="00")
    user.ask(STRIKE_QUESTION)
    trace = traced(user)

    assert user.ask(STRIKE_QUESTION, "brief", kind="brief").status == "waiting"

    approval = "POST /v1/runs > invoke_agent brief > approval_node"
    assert "error.type" not in paths(receiver, trace, approval)[approval].attributes
    assert unsampled not in {span.trace for span in received(receiver)}


def test_the_tools_server_sends_its_last_spans_as_it_stops(user, web, receiver):
    trace = secrets.token_hex(16)
    settings = {
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{receiver.url}/v1/traces",
        "OTEL_BSP_SCHEDULE_DELAY": "600000",
        "OTEL_SERVICE_NAME": "my-tools",
    }
    meta = {"traceparent": f"00-{trace}-{GATEWAY_SPAN}-01", "tracestate": 7}
    params = {"name": "get_latest_news", "arguments": {"query": "strike"}, "_meta": meta}

    with ToolsServer(web.env() | settings) as server:
        reply = user.post(
            server.ready().env["MCP_URI"],
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
            headers={"Accept": "application/json, text/event-stream"},
        )

    assert reply.json()["result"]["structuredContent"]["articles"]
    assert {span.service for span in received(receiver) if span.trace == trace} == {"my-tools"}


TRACING = """
from news_common.logs import configure_logs
from news_common.tracing import span, start_tracing, trace_context

configure_logs("info", "json")
start_tracing("program")
with span("work"):
    print(bool(trace_context()))
"""


@pytest.mark.parametrize(
    ("setting", "traces", "complains"),
    [
        ("OTEL_TRACES_EXPORTER=console", True, False),
        ("OTEL_SDK_DISABLED=true", False, False),
        ("OTEL_EXPORTER_OTLP_PROTOCOL=carrier-pigeon", False, True),
    ],
)
def test_settings_come_from_dotenv_too_and_a_wrong_one_stops_nothing(
    tmp_path, receiver, setting, traces, complains
):
    (tmp_path / ".env").write_text(f"OTEL_EXPORTER_OTLP_ENDPOINT={receiver.url}\n{setting}")

    ran = python(TRACING, tmp_path)

    assert ran.stdout == f"{traces}\n"
    assert ('"work"' in ran.stderr, "tracing_off" in ran.stderr) == (traces, complains)
