import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.models import ToolCall, ToolsUnsupported, UnusableReply
from news_agent.models.json_replies import parse_as
from news_agent.models.metering import Meter
from news_common.text import is_storable
from tests.models.asking import QUESTION, TOOLS, FetchDecision, Gap, decide, new_run, refusing
from tests.support.model import Reply

GOOD = '{"fetch": true, "queries": ["port"]}'


async def test_asks_by_a_strict_schema_named_after_the_class(server, open_models):
    decision = await decide(new_run(await open_models()))

    assert decision == FetchDecision(fetch=True, queries=["Is the port closed?"])
    (request,) = server.requests
    asked = request.body["response_format"]["json_schema"]
    assert (asked["name"], asked["strict"]) == ("FetchDecision", True)
    assert request.model == "gpt-6-luna"
    assert request.messages == QUESTION
    assert not request.body.get("stream")
    assert not request.body.keys() & {"temperature", "top_p"}
    for part in (asked["schema"], asked["schema"]["properties"]["gaps"]["items"]):
        assert part["required"] == list(part["properties"])
        assert part["additionalProperties"] is False
    assert asked["schema"]["properties"]["gaps"]["items"]["required"] == ["title", "urgent"]
    assert '"default"' not in json.dumps(asked)


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{GOOD}\n```",
        f"Sure [see below], in {{braces}}: {GOOD} Anything else?",
        f'{{"note": 1}} {GOOD}',
        f'{{"FetchDecision": {GOOD}}}',
        '{"fetch": "yes", "queries": "port", "depth": null, "gaps": null}',
        '{"fetch": true, "queries": ["po\\u0000rt", null,], "depth": "deep",}',
        "{'fetch': True, 'depth': 'Basic', queries: ['port']",
    ],
)
def test_untidy_json_is_understood(text):
    assert parse_as(FetchDecision, text) == FetchDecision(fetch=True, queries=["port"])


def test_a_long_list_is_cut_and_commas_in_strings_are_kept():
    text = '{"fetch": true, "queries": ["a,]", "b", "c", "d"], "gaps": [{"title": "\\ud800"}]}'
    assert parse_as(FetchDecision, text) == FetchDecision(
        fetch=True, queries=["a,]", "b", "c"], gaps=[Gap(title="\ufffd")]
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot help.",
        '{"queries": []}',
        json.dumps(FetchDecision.model_json_schema()),
        "[" * 100_000,
        '{"a":' * 900 + "1" + "}" * 900,
        '"\\' * 100_000,
    ],
    ids=lambda text: text[:20],
)
def test_what_is_not_the_reply_is_refused(text):
    with pytest.raises(ValueError, match="No FetchDecision"):
        parse_as(FetchDecision, text)


async def test_a_cut_reply_gets_more_room_once_and_is_never_accepted(server, open_models):
    server.script("*", Reply('{"fetch": true, "queries": ["port", "stri', finish="length"))
    with pytest.raises(UnusableReply, match="cut off"):
        await decide(new_run(await open_models()))
    assert [request.body["max_tokens"] for request in server.requests] == [4300, 4600]


async def test_whole_json_that_runs_on_in_blanks_is_accepted(server, open_models):
    server.script("*", Reply(GOOD + "\n" * 50, finish="length"))
    assert (await decide(new_run(await open_models()))).queries == ["port"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*'{}[],:"\\ 1', '"fetch"', '"queries"', "true", "\\ud800", GOOD])))
def test_any_text_gives_a_storable_value_or_a_value_error(parts):
    try:
        decision = parse_as(FetchDecision, "".join(parts))
    except ValueError:
        return
    assert is_storable("".join(decision.queries))


@pytest.mark.parametrize("opening", ["<think>", ""])
async def test_json_in_thoughts_is_not_the_reply(server, open_models, opening):
    server.script("FetchDecision", f'{opening}{{"fetch": false, "queries": []}}</think>{GOOD}')
    assert (await decide(new_run(await open_models()))).fetch


@pytest.mark.parametrize(
    ("status", "message"),
    [(400, "response_format is unavailable"), (422, "No."), (500, "json_schema is not supported")],
)
async def test_a_server_without_json_schema_is_prompted_from_then_on(
    server, open_models, status, message
):
    server.script("*", refusing("response_format", message, status))
    models = await open_models()

    assert (await decide(new_run(models))).fetch
    server.requests.clear()
    assert (await decide(new_run(models))).fetch

    (request,) = server.requests
    assert "response_format" not in request.body
    assert request.body["reasoning_effort"] == "low"


async def test_a_server_that_ignores_the_schema_is_shown_it(server, open_models):
    server.script("*", lambda request: None if "JSON Schema" in request.prompt else "Yes, it is.")
    models = await open_models()

    assert (await decide(new_run(models))).fetch
    assert (await decide(new_run(models))).fetch
    assert len(server.requests) == 3


async def test_no_json_in_two_tries_is_an_unusable_reply(server, open_models):
    server.script("*", "Yes, it is.")
    with pytest.raises(UnusableReply):
        await decide(new_run(await open_models()))
    assert len(server.requests) == 2


async def test_one_callers_bad_schema_does_not_change_other_calls(server, open_models):
    server.script("Data", [Reply(status=400, error={"message": "Bad json_schema"}), "[1, 2]"])
    run = new_run(await open_models())

    assert await run.json("Data", {"type": "array"}, QUESTION, step="data", max_tokens=50) == [1, 2]
    await decide(run)

    assert "response_format" in server.requests[-1].body


class Entries(dict):
    async def get(self, key):
        return super().get(key)

    async def put(self, key, value, *, seconds):
        self[key] = value


async def test_a_cached_call_is_made_and_paid_for_once(server, open_models):
    models, cache, meter = await open_models(), Entries(), Meter(10_000)
    first = await decide(models.for_run(Meter(10_000), cache), cached=True)

    assert await decide(models.for_run(meter, cache), cached=True) == first
    assert (len(server.requests), meter.tokens_left) == (1, 10_000)

    await decide(models.for_run(meter, cache))
    await decide(models.for_run(meter, cache), cached=True, role="main")
    await decide(models.for_run(meter, Entries()), cached=True)
    assert len(server.requests) == 4


async def test_only_well_formed_calls_of_offered_tools_are_returned(server, open_models):
    calls = [("docs__find", {"q": "po\x00rt"}), ("shell", {}), ("docs__find", "not JSON")]
    server.script("tools", Reply(calls=calls))

    chosen = await new_run(await open_models()).choose_tools(QUESTION, TOOLS, step="research")

    assert chosen == [ToolCall("call_0", "docs__find", {"q": "port"})]
    assert server.requests[0].body["reasoning_effort"] == "none"


async def test_a_server_without_tools_is_named_and_is_asked_once(server, open_models):
    server.script("*", refusing("tools", "This model does not support tools"))
    run = new_run(await open_models())

    for _ in range(2):
        with pytest.raises(ToolsUnsupported):
            await run.choose_tools(QUESTION, TOOLS, step="research")
    assert len(server.requests) == 1


async def test_an_effort_refused_with_tools_is_kept_for_other_calls(server, open_models):
    refusal = Reply(status=400, error={"message": "Tools with reasoning_effort are not supported"})
    server.script("tools", [refusal, Reply(calls=[("docs__find", {})])])
    run = new_run(await open_models())

    assert await run.choose_tools(QUESTION, TOOLS, step="research")
    await decide(run)

    assert [r.body.get("reasoning_effort") for r in server.requests] == ["none", None, "low"]
