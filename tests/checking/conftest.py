from contextlib import asynccontextmanager

import pytest

from news_agent.checking import Checker
from news_agent.models import Models
from news_agent.models.metering import Meter
from news_agent.settings import Settings


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def rules(warnings):
    return Checker().for_run(None, lambda *warning: warnings.append(warning))


@pytest.fixture
def open_checker(model, warnings):
    @asynccontextmanager
    async def opened(local_model=None, budget=100_000):
        async with Models.open(Settings.load(model.env, model_retries=0)) as models:
            run_models = models.for_run(Meter(budget))
            yield Checker(local_model).for_run(run_models, lambda *w: warnings.append(w))

    return opened


@pytest.fixture
async def with_model(open_checker):
    async with open_checker() as checker:
        yield checker
