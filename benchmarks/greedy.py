"""The ways in which one user can ask for too much. The fairness benchmark and the drill use them.

Each sends its load through `client`, and returns once the service has had all of it.
"""

import asyncio
import json
from contextlib import suppress

import httpx

from tests.support.stories import STRIKE_QUESTION, strike

JSON = {"Content-Type": "application/json"}
_MEGABYTE_OF_OBJECTS = [{}] * 340_000


def packed(body):
    return json.dumps(body, separators=(",", ":")).encode()


HUGE_LISTS = {
    "history": ("/v1/runs", packed({"query": "News?", "history": _MEGABYTE_OF_OBJECTS})),
    "claims": ("/v1/checks", packed({"claims": _MEGABYTE_OF_OBJECTS, "sources": []})),
    "sources": ("/v1/checks", packed({"claims": ["A."], "sources": _MEGABYTE_OF_OBJECTS})),
    "messages": ("/v1/chat/completions", packed({"model": "m", "messages": _MEGABYTE_OF_OBJECTS})),
}


def large_check(sentences=200, sources=20, repeats=40):
    """Make a check near the limits, in which no two sentences or sources are alike."""
    lines = strike().text.splitlines()

    def varied(number):
        return f"On day {number + 2} of the dispute, {lines[number % len(lines)].lower()}"

    texts = [
        " ".join(varied(source * 1000 + n) for n in range(repeats * 10))
        for source in range(sources)
    ]
    # Neither a copy nor a wrong figure, so that each needs a reader.
    claims = [f"Dockers at the port stopped work{', again' * n}." for n in range(sentences // 4)]
    claims += [varied(n * 7).replace("On day", "Near day") for n in range(sentences - len(claims))]
    return {
        "claims": claims,
        "sources": [{"text": t} for t in texts],
    }


async def post_huge_lists(client):
    """Return the status of each reply."""
    return [
        (await client.post(path, content=body, headers=JSON)).status_code
        for path, body in HUGE_LISTS.values()
    ]


async def start_runs(client, count=40, query=STRIKE_QUESTION, **fields):
    """Return the ids of the runs that were accepted."""
    replies = await asyncio.gather(
        *(
            client.post(
                "/v1/runs", json={"query": f"{query} ({n})", "reply": "background"} | fields
            )
            for n in range(count)
        )
    )
    return [reply.json()["id"] for reply in replies if reply.is_success]


async def abandon_checks(client, count=6, seconds=1, **size):
    body = packed(large_check(**size))

    async def hang_up():
        with suppress(httpx.TimeoutException):
            await client.post("/v1/checks", content=body, headers=JSON, timeout=seconds)

    await asyncio.gather(*(hang_up() for _ in range(count)))
