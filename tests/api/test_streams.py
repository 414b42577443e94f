"""What only the reply itself can show: how much it reads ahead, and that it lets go."""

import asyncio

import pytest

from news_agent.api.streams import NDJSON, KeptAlive


def reply(chunks):
    return KeptAlive(chunks, media_type=NDJSON, filler=b" ", every=60, headers={})


async def test_a_client_that_stops_reading_costs_bounded_memory_and_is_let_go():
    made, closed = 0, False
    gone = asyncio.Event()

    async def megabytes():
        nonlocal made, closed
        try:
            while (made := made + 1) < 5000:
                yield b"x" * 1000
        finally:
            closed = True

    async def receive():
        await gone.wait()
        return {"type": "http.disconnect"}

    async def send(message):
        if message.get("body"):
            for _ in range(100):
                await asyncio.sleep(0)
            gone.set()

    await reply(megabytes())({}, receive, send)
    assert closed
    assert made < 200


async def test_a_fault_midway_sends_what_there_was_and_does_not_end_the_reply_cleanly():
    sent = []

    async def faulty():
        yield b"one\n"
        yield b"two\n"
        raise KeyError

    async def send(message):
        sent.append(message)

    with pytest.raises(KeyError):
        await reply(faulty())({}, asyncio.Event().wait, send)
    assert [message["body"] for message in sent[1:]] == [b"one\n", b"two\n"]
    assert sent[-1]["more_body"]
