"""The last tests need the `local-check` extra, and one of them NEWS_TEST_CHECK_MODEL too."""

import os
import sys

import pytest

from news_agent.checking import Checker
from news_agent.checking.entailment import EntailmentModel, Inference
from news_agent.contract.errors import NewsAgentError
from news_agent.settings import Settings
from news_agent.text.words import terms
from news_common.files import ConfigError
from tests.checking.sources import PORT, document
from tests.support.model import Reply

DOCUMENTS = [document(PORT)]
PARAPHRASE = "A storm forced the port of Velmar to stay shut."
REAL_MODEL = os.environ.get("NEWS_TEST_CHECK_MODEL")


class FixedModel:
    def __init__(self, entailed, contradicted=0.0):
        self.inference = Inference(entailed, contradicted)

    async def infer(self, pairs):
        return [self.inference for _ in pairs]


class ClauseModel:
    """Unsure of any whole sentence, and sure of a clause whose words are all in the premise."""

    async def infer(self, pairs):
        return [
            Inference(0.3 if claim.endswith(".") else set(terms(claim)) <= set(terms(premise)), 0)
            for premise, claim in pairs
        ]


class BrokenModel:
    async def infer(self, pairs):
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


@pytest.mark.parametrize(
    ("last_clause", "verdict"),
    [("ferries are running normally", "supported"), ("ferries are running late", "unsure")],
)
async def test_a_long_sentence_holds_only_if_every_clause_does(last_clause, verdict):
    sentence = f"A storm damaged two cranes, but {last_clause}."
    assert await checked(ClauseModel(), sentence) == (verdict, "local_model")


@pytest.mark.parametrize(
    "sentence",
    ["A storm damaged 7 cranes at Velmar.", 'Velmar port closed in "the worst storm ever".'],
)
async def test_it_cannot_pass_a_figure_or_quotation_that_the_source_lacks(sentence):
    assert await checked(FixedModel(0.999), sentence) == ("unsure", "local_model")


async def test_it_stands_in_when_the_model_fails(open_checker, model):
    async with open_checker(FixedModel(0.999)) as checker:
        model.script("SentenceChecks", Reply(status=503))
        (claim,) = await checker.check_claims([PARAPHRASE], DOCUMENTS)
    assert (claim.verdict, claim.checked_by) == ("supported", "local_model")


async def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ConfigError, match=r"NEWS_AGENT_CHECK_MODEL.*local-check"):
        await Checker.open(Settings.load({"NEWS_AGENT_CHECK_MODEL": "any"}))


@pytest.mark.parametrize(("bias", "verdict"), [((-9, 9), "supported"), ((9, -9), "unsure")])
async def test_of_two_unnamed_labels_the_second_is_support(tmp_path, bias, verdict):
    transformers = pytest.importorskip("transformers", reason="optional: the local-check extra")
    vocabulary = {token: n for n, token in enumerate("[PAD] [UNK] [CLS] [SEP] [MASK]".split())}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(tmp_path)
    config = transformers.BertConfig(
        vocab_size=5, hidden_size=12, num_hidden_layers=1, intermediate_size=4
    )
    classifier = transformers.BertForSequenceClassification(config).requires_grad_(False)
    classifier.classifier.bias[0], classifier.classifier.bias[1] = bias
    classifier.save_pretrained(tmp_path)
    assert await checked(EntailmentModel(str(tmp_path)), PARAPHRASE) == (verdict, "local_model")

    classifier.bert.save_pretrained(tmp_path)
    with pytest.raises(ConfigError, match="not trained to classify"):
        EntailmentModel(str(tmp_path))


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
