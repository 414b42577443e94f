import asyncio
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from structlog.testing import capture_logs

from news_agent.models import (
    ContextOverflow,
    ModelMisconfigured,
    Models,
    ModelUnavailable,
    UnusableReply,
)
from news_agent.models.breaker import Breaker
from news_agent.settings import Settings
from news_common.files import ConfigError
from tests.models.asking import decide, new_run, write
from tests.support.model import Gate, Reply
from tests.support.processes import free_port

both_calls = pytest.mark.parametrize("call", [decide, write])


async def test_no_key_and_no_address_means_no_models():
    async with Models.open(Settings()) as models:
        assert models is None


@pytest.mark.parametrize(
    "failure",
    [
        Reply(status=503),
        Reply(status=502, raw=b"<html>Bad gateway</html>"),
        Reply(status=429, error={"code": "rate_limit_exceeded"}, headers={"Retry-After": "0"}),
        Reply(status=429, error={"message": "Limit of tokens exceeded for this minute"}),
        Reply(broken=True),
        Reply(raw=b'{"choices": null}'),
        Reply(raw=b'{"choices": []}'),
        Reply(raw=b'{"choices": [{"mess'),
    ],
)
async def test_a_passing_failure_is_retried(server, open_models, failure):
    server.script("*", [failure, None])
    assert (await decide(new_run(await open_models()))).fetch
    assert len(server.requests) == 2


@both_calls
async def test_retries_are_bounded(server, open_models, call):
    server.script("*", Reply(status=500))
    with pytest.raises(ModelUnavailable, match="HTTP 500"):
        await call(new_run(await open_models(model_retries=1)))
    assert len(server.requests) == 2


@both_calls
async def test_a_server_that_is_down_is_unavailable(open_models, call):
    models = await open_models(openai_base_url=f"http://127.0.0.1:{free_port()}", model_retries=0)
    with pytest.raises(ModelUnavailable):
        await call(new_run(models))


@pytest.mark.parametrize(
    "error", [{"type": "insufficient_quota"}, {"code": "project_spend_limit_exceeded"}]
)
async def test_a_spent_quota_is_never_retried(server, open_models, error):
    server.script("*", Reply(status=429, error=error))
    with pytest.raises(ModelUnavailable, match="quota"):
        await decide(new_run(await open_models()))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "wait",
    ["3600", format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)],
    ids=["seconds", "date"],
)
async def test_a_long_retry_after_holds_back_every_run(server, open_models, wait):
    server.script("*", Reply(status=429, headers={"Retry-After": wait}))
    models = await open_models()

    with pytest.raises(ModelUnavailable, match="429"):
        await decide(new_run(models))
    with pytest.raises(ModelUnavailable, match="rate limit"):
        await decide(new_run(models))
    assert len(server.requests) == 1


@both_calls
@pytest.mark.parametrize(
    ("status", "error"),
    [
        (400, {"code": "context_length_exceeded"}),
        (400, {"type": "exceed_context_size_error"}),
        (429, {"code": "rate_limit_exceeded", "message": "Request too large for this model"}),
    ],
)
async def test_a_prompt_that_is_too_long_says_so(server, open_models, call, status, error):
    server.script("*", Reply(status=status, error=error))
    with pytest.raises(ContextOverflow):
        await call(new_run(await open_models()))
    assert len(server.requests) == 1


@both_calls
async def test_a_wrong_key_is_named_and_never_shown(server, open_models, call):
    key = "sk-" + "secret"
    server.script("*", Reply(status=401, error={"message": f"Incorrect API key: {key}"}))

    with capture_logs() as logs, pytest.raises(ModelMisconfigured, match="OPENAI_API_KEY") as info:
        await call(new_run(await open_models(openai_api_key=key)))

    (request,) = server.requests
    assert request.headers["authorization"] == f"Bearer {key}"
    assert key not in "".join(traceback.format_exception(info.value)) + str(logs)


@pytest.mark.parametrize(("call", "variable"), [(decide, "SMALL_MODEL"), (write, "MAIN_MODEL")])
async def test_a_wrong_model_names_its_setting(server, open_models, call, variable):
    server.script("*", Reply(status=404, error={"code": "model_not_found"}))
    with pytest.raises(ModelMisconfigured, match=f"NEWS_AGENT_{variable}"):
        await call(new_run(await open_models()))


@both_calls
async def test_an_address_that_is_no_api_names_its_setting(server, open_models, call):
    with pytest.raises(ModelMisconfigured, match="OPENAI_BASE_URL"):
        await call(new_run(await open_models(openai_base_url=server.url.removesuffix("/v1"))))

    server.script("*", Reply(raw=b"<html>Sign in</html>", headers={"content-type": "text/html"}))
    with pytest.raises(ModelMisconfigured, match="OPENAI_BASE_URL"):
        await call(new_run(await open_models()))


async def test_a_key_pasted_with_stray_characters_is_refused_at_the_start(open_models):
    with pytest.raises(ConfigError, match="OPENAI_API_KEY"):
        await open_models(openai_api_key="sk-“quoted”")


async def test_a_request_refused_in_every_form_teaches_nothing(server, open_models):
    server.script("*", Reply(status=400, error={"code": "unheard_of"}))
    models = await open_models()
    with pytest.raises(UnusableReply, match="refused"):
        await decide(new_run(models))
    first = server.requests[0].body

    server.reset()
    await decide(new_run(models))
    assert server.requests[0].body == first


@both_calls
async def test_a_silent_model_is_given_up_on(server, open_models, call):
    server.script("*", Reply(gate=Gate()))
    with pytest.raises(ModelUnavailable, match="NEWS_AGENT_MODEL_TIMEOUT_SECONDS"):
        await call(new_run(await open_models(model_timeout_seconds=0.2)))


async def test_after_a_timeout_the_run_waits_only_for_its_writer(server, open_models):
    server.script("FetchDecision", Reply(gate=Gate()))
    run = new_run(await open_models(model_timeout_seconds=4.5, main_model="m", small_model="m"))

    for _ in range(2):
        with pytest.raises(ModelUnavailable, match=r"within 1\.5 s"):
            await decide(run, urgent=True)

    assert (await write(run))[0]
    assert [request.name for request in server.requests] == ["FetchDecision", "writer"]


async def test_a_failing_model_is_rested_and_the_other_is_not(server, open_models):
    server.script("FetchDecision", Reply(status=500))
    models = await open_models(model_retries=0)
    await asyncio.gather(*(decide(new_run(models)) for _ in range(5)), return_exceptions=True)

    assert models.breakers() == {"gpt-6.2-sol": "closed", "gpt-6-luna": "open"}
    with pytest.raises(ModelUnavailable, match="rested"):
        await decide(new_run(models))
    assert (await write(new_run(models)))[0]
    assert len(server.calls("FetchDecision")) == 5


def test_an_open_breaker_lets_one_trial_through_and_closes_on_success():
    now = 0
    breaker = Breaker(lambda: now)
    for _ in range(5):
        breaker.failed()

    now = 2
    assert breaker.state == "half_open"
    assert [breaker.admit(), breaker.admit()] == [True, False]
    breaker.failed()
    now = 5
    assert not breaker.admit()
    now = 6
    assert breaker.admit()
    breaker.succeeded()
    assert breaker.state == "closed"


async def test_calls_over_the_configured_rate_are_not_sent(server, open_models):
    run = new_run(await open_models(model_requests_per_minute=1, model_timeout_seconds=20))
    await decide(run)
    with pytest.raises(ModelUnavailable, match="NEWS_AGENT_MODEL_REQUESTS_PER_MINUTE"):
        await decide(run)
    assert len(server.requests) == 1


async def test_the_probe_reports_each_model(server, open_models):
    server.script("Probe", Reply(status=404, error={"message": "model 'x' not found"}))
    main, small = await (await open_models()).probe()

    assert (main.role, main.server.model, main.ok) == ("main", "gpt-6.2-sol", True)
    assert not small.ok
    assert "NEWS_AGENT_SMALL_MODEL" in small.detail
