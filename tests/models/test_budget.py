import asyncio

import pytest

from news_agent.models import BudgetSpent
from news_agent.models.metering import Meter
from news_common.files import ConfigError
from tests.models.asking import decide, new_run, write
from tests.support.model import Gate, Reply


async def test_usage_and_cost_are_counted_by_step_and_model(server, open_models):
    server.script("writer", Reply(chunks=["a"] * 30))
    meter = Meter(10_000)
    run = (await open_models(model_prices=["gpt-6.2-sol = $2/10"])).for_run(meter)

    await decide(run)
    await write(run)
    await write(run)

    decided, written = meter.usage().steps
    assert (decided.step, decided.model, decided.cost) == ("decide", "gpt-6-luna", None)
    assert decided.input_tokens == 7
    assert (written.calls, written.input_tokens, written.output_tokens) == (2, 14, 60)
    assert written.cost == pytest.approx((14 * 2 + 60 * 10) / 1e6)


async def test_usage_is_estimated_when_the_server_gives_none(server, open_models):
    server.script("writer", Reply(chunks=[*[{"reasoning": "word"}] * 100, "y" * 80], usage=False))
    meter = Meter(10_000)
    await write((await open_models()).for_run(meter))

    assert meter.usage().output_tokens == 120
    assert meter.usage().input_tokens > 0


async def test_a_failed_attempt_costs_nothing(server, open_models):
    server.script("*", [Reply(status=503), None])
    meter = Meter(10_000)
    await decide((await open_models()).for_run(meter))
    assert meter.usage().steps[0].calls == 1


@pytest.mark.parametrize("call", [decide, write])
async def test_a_call_past_the_budget_is_not_made(server, open_models, call):
    with pytest.raises(BudgetSpent):
        await call(new_run(await open_models(), budget=100))
    assert not server.requests


async def test_the_cap_shrinks_to_what_is_left(server, open_models):
    await write(new_run(await open_models(main_model="local"), budget=400), max_tokens=1500)
    assert 350 < server.requests[0].body["max_tokens"] < 400


async def test_parallel_calls_cannot_spend_the_same_tokens(server, open_models):
    gate = Gate()
    server.script("*", Reply(gate=gate))
    run = new_run(await open_models(), budget=450)

    first = asyncio.create_task(decide(run))
    await gate.wait_reached()
    with pytest.raises(BudgetSpent):
        await decide(run)
    gate.release()
    await first

    assert (await decide(run)).fetch


@pytest.mark.parametrize("entry", ["gpt-6-luna", "gpt-6-luna=0.10", "m=-1/2", "m=nan/1"])
async def test_a_mistyped_price_names_the_setting(open_models, entry):
    with pytest.raises(ConfigError, match="NEWS_AGENT_MODEL_PRICES"):
        await open_models(model_prices=[entry])


async def test_a_model_cannot_think_its_way_past_the_allowance(server, open_models):
    class Ledger:
        async def reserve(self, least, most):
            return min(most, 2000)

        async def settle(self, reserved, spent):
            settled.append((reserved, spent))

    settled, meter = [], Meter(100_000, ledger=Ledger())
    await write((await open_models()).for_run(meter), max_tokens=500)

    assert 1950 < server.requests[0].body["max_completion_tokens"] < 2000
    assert settled == [(2000, meter.usage().total_tokens)]
