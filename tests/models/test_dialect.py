import pytest

from tests.models.asking import QUESTION, TOOLS, decide, new_run, refusing, write
from tests.support.model import Reply


@pytest.mark.parametrize(
    ("model", "effort"),
    [("gpt-6.2-sol", "low"), ("gpt-4o", None), ("gpt-oss:20b", None), ("gpt-35-turbo", None)],
)
async def test_only_openais_reasoning_models_get_an_effort_and_room_for_it(
    server, open_models, model, effort
):
    await write(new_run(await open_models(main_model=model)), max_tokens=500)

    body = server.requests[0].body
    assert body.get("reasoning_effort") == effort
    assert (body["max_completion_tokens"] > 500) == bool(effort)


async def test_the_cap_goes_by_the_name_that_ollama_reads_too(server, open_models):
    await decide(new_run(await open_models(small_model="llama3.2")))
    assert server.requests[0].body["max_tokens"] == 300


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("reasoning_effort", "Unrecognized request argument supplied: reasoning_effort"),
        ("reasoning_effort", "This model does not support thinking"),
        ("stream_options", "Extra inputs are not permitted: stream_options"),
        ("stream_options", "Bad request."),
        ("max_completion_tokens", "Unknown field max_completion_tokens"),
        ("max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
    ],
)
async def test_a_refused_option_alone_is_left_out_from_then_on(
    server, open_models, option, message
):
    server.script("writer", refusing(option, message))
    models = await open_models(model_retries=0)

    await write(new_run(models))
    everything = server.requests[0].body.keys()
    server.requests.clear()
    await write(new_run(models))

    (request,) = server.requests
    assert everything - request.body.keys() == {option}


async def test_a_template_without_a_system_role_gets_it_from_the_user(server, open_models):
    server.script("*", [Reply(status=400, error={"message": "System role not supported"}), None])
    await write(new_run(await open_models()))
    assert server.requests[1].messages == [
        {"role": "user", "content": "Decide.\n\nIs the port closed?"}
    ]


async def test_a_model_that_thinks_its_cap_away_is_given_room(server, open_models):
    server.script("*", [Reply("<think>Let me see", finish="length"), None])
    run = new_run(await open_models(small_model="qwen3"))

    assert (await decide(run)).fetch
    await decide(run)

    assert [request.body["max_tokens"] for request in server.requests] == [300, 4300, 4300]


async def test_room_for_thought_is_not_what_overflows_the_context(server, open_models):
    message = "The maximum context length is 4096 tokens (9 in messages, 4300 in the completion)."
    server.script("*", refusing("max_tokens", message))
    assert (await decide(new_run(await open_models()))).fetch
    assert not server.requests[1].body.keys() & {"max_tokens", "max_completion_tokens"}


async def test_a_password_in_the_address_is_sent_as_basic_authentication(server, open_models):
    await decide(new_run(await open_models(openai_base_url=server.url.replace("//", "//u:p@"))))
    assert server.requests[0].headers["authorization"] == "Basic dTpw"


async def test_hidden_thoughts_that_leave_little_text_are_given_room(server, open_models):
    server.script("writer", [Reply("The port", finish="length"), "The port closed."])
    run = new_run(await open_models(main_model="thinker"))

    assert await write(run) == ("The port closed.", False)
    assert [request.body["max_tokens"] for request in server.requests] == [500, 4500]


async def test_a_cap_that_counts_against_a_limit_is_lowered_from_then_on(server, open_models):
    def within_limit(request):
        requested = request.body["max_tokens"] + 10
        message = f"Request too large on tokens per minute: Limit 2000, Requested {requested}"
        return Reply(status=413, error={"message": message}) if requested > 2000 else None

    server.script("*", within_limit)
    run = new_run(await open_models())
    await write(run)
    await write(run)

    first, lowered, later = (request.body["max_tokens"] for request in server.requests)
    assert (first, lowered) == (4500, 1990)
    assert 1900 < later <= 1990


async def test_decisions_get_temperature_0_until_it_is_refused(server, open_models):
    refusal = Reply(status=400, error={"param": "temperature"})
    server.script("FetchDecision", [None, refusal, None])
    run = new_run(await open_models(main_model="local", small_model="local"))

    await write(run)
    for _ in range(3):
        await decide(run)

    assert [r.body.get("temperature") for r in server.requests] == [None, 0, 0, None, None]


@pytest.mark.parametrize(("model", "attempts"), [("gpt-5.6-terra", 1), ("a-deployment", 2)])
async def test_tools_are_offered_at_effort_none_where_they_must_be(
    server, open_models, model, attempts
):
    refusal = Reply(status=400, error={"message": "Tools with reasoning_effort are not supported"})
    called = Reply(calls=[("docs__find", {})])
    server.script(
        "tools", lambda r: called if r.body.get("reasoning_effort") == "none" else refusal
    )
    run = new_run(await open_models(small_model=model))

    assert await run.choose_tools(QUESTION, TOOLS, step="research")
    assert len(server.requests) == attempts
