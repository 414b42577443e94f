import asyncio
import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.graph import START, MessagesState, StateGraph

from news_agent.models import ModelUnavailable, UnusableReply
from news_agent.models.metering import Meter
from news_agent.models.thoughts import ThoughtFilter
from news_common.text import is_storable
from tests.models.asking import QUESTION, decide, new_run, write
from tests.support.model import Gate, Reply
from tests.support.processes import wait_until

_STOP = b'data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}\n\n'


async def test_text_comes_while_the_model_is_still_writing(server, open_models):
    gate = Gate()
    server.script("writer", Reply(chunks=["The port", gate, " closed."]))
    stream = new_run(await open_models()).stream(QUESTION, step="write", max_tokens=500)

    texts = []
    async for text in stream:
        texts.append(text)
        gate.release()

    assert (texts, stream.cut_off) == (["The port", " closed."], False)
    assert server.requests[0].model == "gpt-6.2-sol"


@pytest.mark.parametrize(
    ("chunks", "text"),
    [
        (["<th", "ink>No.</thi", "nk>\n\nYes", "."], "Yes."),
        (["No, ", "wait.</thi", "nk>\n\nYes", ".</think>"], "Yes."),
        (["Yes.", "<THINK>never closed"], "Yes."),
        ([{"reasoning_content": "Hmm"}, {"reasoning": "Hmm", "content": None}, "Yes."], "Yes."),
        (["1 <", " 2 <t", "hree <"], "1 < 2 <three <"),
        (["A\x00 \ud83d", "\ude00 \udc00", " \ud83d"], "A 😀 \ufffd \ufffd"),
        ([b": keep-alive\r\n\r\n", b'data:{"choices":null}\r\n\r\n', "Yes."], "Yes."),
        ([{"content": [{"type": "thinking"}, {"type": "text", "text": "Yes."}]}], "Yes."),
        (["Yes.", _STOP, b"data: [DONE]\n\n", Gate()], "Yes."),
    ],
)
async def test_only_clean_text_is_given(server, open_models, chunks, text):
    server.script("writer", Reply(chunks=chunks))
    assert await write(new_run(await open_models())) == (text, False)


_PARTS = ["<think>", "</think>", "<thinking>", "</thinking>", *"<>/t é\x00\ud83d\ude00", "hink"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(_PARTS)).map("".join), st.sets(st.integers(0, 60)))
def test_splitting_never_changes_the_text(text, cuts):
    def filtered(chunks):
        thoughts = ThoughtFilter()
        shown = ""
        for chunk in chunks:
            took_back, text = thoughts.took_back, thoughts.feed(chunk)
            shown = shown + text if thoughts.took_back == took_back else text
        return shown + thoughts.finish()

    pieces = [text[a:b] for a, b in itertools.pairwise([0, *sorted(cuts), None])]
    assert filtered(pieces) == filtered([text])
    assert is_storable(filtered(pieces))


@pytest.mark.parametrize(
    "reply",
    [
        Reply(chunks=["Half"], finish="length"),
        Reply(chunks=["Half"], finish="content_filter"),
        Reply(chunks=["Half"], broken=True),
        Reply(chunks=["Half", b'data: {"error": {"message": "Overloaded"}}\n\n']),
        Reply(chunks=["Half", b"data: {not JSON\n\n", " more"]),
        Reply(raw=b'data: {"choices": [{"delta": {"content": "Half"}}]}\n\n'),
    ],
)
async def test_a_stream_that_stops_early_is_cut_off_and_not_retried(server, open_models, reply):
    server.script("writer", reply)
    assert await write(new_run(await open_models())) == ("Half", True)
    assert len(server.requests) == 1


async def test_a_stream_that_falls_silent_is_cut_off(server, open_models):
    server.script("writer", Reply(chunks=["Half", Gate()]))
    assert await write(new_run(await open_models(model_timeout_seconds=1.5))) == ("Half", True)


async def test_a_stream_that_breaks_before_any_text_is_retried(server, open_models):
    server.script("writer", [Reply(chunks=["<think>Hmm"], broken=True), "Whole."])
    assert await write(new_run(await open_models())) == ("Whole.", False)


@pytest.mark.parametrize("chunks", [[], [" \n"], ["<think>Only thoughts"], ["Hmm", "</think>"]])
async def test_an_empty_reply_is_a_failure(server, open_models, chunks):
    server.script("writer", Reply(chunks=chunks))
    with pytest.raises(UnusableReply, match="wrote nothing"):
        await write(new_run(await open_models()))


async def test_a_reply_in_one_piece_is_read(server, open_models):
    body = {"choices": [{"message": {"role": "assistant", "content": "Whole."}}]}
    server.script("*", Reply(raw=json.dumps(body, indent=2).encode()))
    run = new_run(await open_models())
    for _ in range(3):
        assert await write(run) == ("Whole.", False)
    assert [request.name for request in server.requests] == ["writer", "text"] * 2 + ["text"]


async def test_an_error_in_place_of_the_stream_is_a_failure(server, open_models):
    server.script("*", Reply(raw=b'{"error": "Overloaded"}'))
    with pytest.raises(ModelUnavailable):
        await write(new_run(await open_models(model_retries=0)))


async def test_a_server_that_ignores_the_cap_is_left(server, open_models):
    server.script("writer", Reply(chunks=["again " * 50, Gate()]))
    _, cut_off = await write(new_run(await open_models(main_model="local")), max_tokens=10)
    assert cut_off
    await asyncio.to_thread(wait_until, lambda: server.requests[0].closed)


async def test_cancelling_closes_the_connection_and_counts_what_was_written(server, open_models):
    server.script("writer", Reply(chunks=["word " * 40, Gate()]))
    meter, started = Meter(10_000), asyncio.Event()
    stream = (await open_models()).for_run(meter).stream(QUESTION, step="write", max_tokens=500)

    async def read():
        async for _ in stream:
            started.set()

    reading = asyncio.create_task(read())
    await started.wait()
    reading.cancel()
    await asyncio.wait([reading])

    assert meter.usage().output_tokens == 50
    await asyncio.to_thread(wait_until, lambda: server.requests[0].closed)


async def test_leaving_the_loop_closes_the_connection(server, open_models):
    server.script("writer", Reply(chunks=["Half", Gate()]))
    stream = new_run(await open_models()).stream(QUESTION, step="write", max_tokens=500)
    async for _ in stream:
        break
    await asyncio.to_thread(wait_until, lambda: server.requests[0].closed)


async def test_no_call_shows_in_the_message_stream_of_a_hosting_graph(server, open_models):
    run = new_run(await open_models())

    async def node(state):
        await decide(run)
        await write(run)

    graph = StateGraph(MessagesState).add_node(node).add_edge(START, "node").compile()
    shown = [item async for item in graph.astream({"messages": []}, stream_mode="messages")]

    assert shown == []
    assert [request.name for request in server.requests] == ["FetchDecision", "writer"]


async def test_streams_do_not_queue_for_connections(server, open_models):
    gate = Gate()
    server.script("writer", Reply("Done.", gate=gate))
    models = await open_models()

    writers = asyncio.gather(*(write(new_run(models)) for _ in range(120)))
    await asyncio.to_thread(wait_until, lambda: len(server.requests) == 120)
    gate.release()

    assert set(await writers) == {("Done.", False)}
