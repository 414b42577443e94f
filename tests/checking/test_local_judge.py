"""The last test needs the `local-check` extra, and NEWS_TEST_CHECK_MODEL to name a model."""

import os
import sys

import pytest

from news_agent.checking import Checker
from news_agent.checking.entailment import Inference
from news_agent.contract.errors import NewsAgentError
from news_agent.settings import Settings
from news_common.files import ConfigError
from tests.checking.sources import PORT, document
from tests.support.model import Reply

DOCUMENTS = [document(PORT)]
PARAPHRASE = "A storm forced the port of Velmar to stay shut."
REAL_MODEL = os.environ.get("NEWS_TEST_CHECK_MODEL")


class FixedModel:
    def __init__(self, entailed, contradicted=0.0):
        self.inference = Inference(entailed, contradicted)

    async def infer(self, premise, hypothesis):
        return self.inference


class BrokenModel:
    async def infer(self, premise, hypothesis):
        raise NewsAgentError("model_unavailable", "Out of memory.")


async def checked(local_model, sentence):
    (claim,) = await Checker(local_model).for_run(None, print).check_claims([sentence], DOCUMENTS)
    return claim.verdict, claim.checked_by


@pytest.mark.parametrize(
    ("local_model", "verdict"),
    [
        (FixedModel(0.999), "supported"),
        (FixedModel(0.1), "unsure"),
        (FixedModel(0.001, 0.99), "unsupported"),
        (BrokenModel(), "unsure"),
    ],
)
async def test_the_local_model_decides_what_the_rules_leave_open(local_model, verdict):
    assert await checked(local_model, PARAPHRASE) == (verdict, "local_model")


async def test_it_stands_in_when_the_model_fails(open_checker, model):
    async with open_checker(FixedModel(0.999)) as checker:
        model.script("SentenceChecks", Reply(status=503))
        (claim,) = await checker.check_claims([PARAPHRASE], DOCUMENTS)
    assert (claim.verdict, claim.checked_by) == ("supported", "local_model")


async def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ConfigError, match=r"NEWS_AGENT_CHECK_MODEL.*local-check"):
        await Checker.open(Settings.load({"NEWS_AGENT_CHECK_MODEL": "any"}))


@pytest.mark.skipif(not REAL_MODEL, reason="optional: NEWS_TEST_CHECK_MODEL is not set")
async def test_a_real_model_tells_a_paraphrase_from_a_changed_word():
    checker = await Checker.open(Settings.load({"NEWS_AGENT_CHECK_MODEL": REAL_MODEL}))
    sentences = [
        "Two cranes at Velmar were harmed by bad weather.",
        "The port of Velmar closed on Tuesday after a bomb damaged two cranes.",
    ]
    true, false = await checker.for_run(None, print).check_claims(sentences, DOCUMENTS)
    assert (true.verdict, true.checked_by) == ("supported", "local_model")
    assert false.verdict != "supported"
