import pytest

from news_agent.models import ContentRefused, ModelUnavailable
from news_agent.models.metering import Meter
from tests.models.asking import decide, new_run, write
from tests.support.model import Gate, Reply, ScriptedModel


@pytest.fixture
def spare():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def warnings():
    return {}


@pytest.fixture
def open_run(open_models, spare, warnings):
    async def open_with(**settings):
        models = await open_models(
            fallback_model="spare", fallback_base_url=spare.url, model_retries=0, **settings
        )
        return models.for_run(Meter(100_000), warn=warnings.__setitem__)

    return open_with


async def test_a_key_goes_only_to_its_own_server(server, spare, open_models):
    for small_key in (None, "small"):
        models = await open_models(
            openai_api_key="main", small_base_url=spare.url, small_api_key=small_key
        )
        await decide(new_run(models))
    await write(new_run(models))

    keys = [request.headers["authorization"] for request in spare.requests + server.requests]
    assert keys == ["Bearer no-key", "Bearer small", "Bearer main"]


@pytest.mark.parametrize("call", [decide, write])
async def test_the_fallback_stands_in_and_says_so(server, spare, open_run, warnings, call):
    server.script("*", Reply(status=503))
    assert await call(await open_run())
    assert [request.model for request in spare.requests] == ["spare"]
    assert "HTTP 503" in warnings["model_fallback"]


async def test_a_text_that_broke_off_is_written_again(server, spare, open_run, warnings):
    server.script("writer", Reply(chunks=["Half"], broken=True))
    spare.script("writer", "Whole.")
    assert await write(await open_run()) == ("Whole.", False)
    assert list(warnings) == ["model_fallback"]


async def test_half_a_text_is_kept_if_the_fallback_fails_too(server, spare, open_run, warnings):
    server.script("writer", Reply(chunks=["Half"], broken=True))
    spare.script("*", Reply(status=401))
    assert await write(await open_run()) == ("Half", True)
    assert "NEWS_AGENT_FALLBACK_API_KEY" in warnings["model_unavailable"]


async def test_with_both_down_both_are_named(server, spare, open_run):
    server.script("*", Reply(status=503))
    spare.script("*", Reply(status=500))
    with pytest.raises(ModelUnavailable, match=r"luna.*503.*spare.*500"):
        await decide(await open_run())


async def test_a_silent_model_costs_a_run_one_wait(server, open_run):
    server.script("*", Reply(gate=Gate()))
    run = await open_run(main_model="m", small_model="m", model_timeout_seconds=1.5)
    assert (await decide(run)).fetch
    assert (await write(run))[0]
    assert len(server.requests) == 1


@pytest.mark.parametrize("call", [decide, write])
@pytest.mark.parametrize(
    "refusal",
    [
        Reply(status=400, error={"code": "content_filter", "param": "prompt"}),
        Reply(status=403, error={"message": 'Your input was flagged for "violence".'}),
        Reply(chunks=[], finish="content_filter"),
    ],
)
async def test_filtered_material_is_named_and_sent_nowhere_again(
    server, spare, open_run, call, refusal
):
    server.script("*", refusal)
    with pytest.raises(ContentRefused, match="content filter"):
        await call(await open_run())
    assert (len(server.requests), spare.requests) == (1, [])


async def test_a_filter_that_ends_a_text_is_named(server, open_run, warnings):
    server.script("writer", Reply(chunks=["Half"], finish="content_filter"))
    assert await write(await open_run()) == ("Half", True)
    assert list(warnings) == ["content_filtered"]
