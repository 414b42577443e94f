import pytest

from news_agent.contract.errors import NewsAgentError
from tests.checking.sources import BANK, PORT, document
from tests.support.model import Reply

DOCUMENTS = [document(PORT), document(BANK, 2)]
FIRST_SENTENCE = "The port of Velmar closed on Tuesday after a storm damaged two cranes."
PARAPHRASE = "Bad weather halted shipping [1]."
LIKELY = "Two cranes were damaged by a storm [1]."


def script(model, verdict, quote=None, reason=None):
    check = {"n": 1, "verdict": verdict, "quote": quote, "reason": reason}
    model.script("SentenceChecks", {"checks": [check]})


async def test_every_claim_gets_a_verdict_in_order(rules):
    claims = await rules.check_claims(["Inflation has slowed.", "Hello!", "[1]"], DOCUMENTS)
    assert [(claim.id, claim.verdict == "supported") for claim in claims] == [
        (1, True),
        (2, False),
        (3, False),
    ]
    assert (claims[0].text, claims[0].sources) == ("Inflation has slowed.", [2])


async def test_a_text_is_split_and_its_claims_placed(rules):
    text = "# News\r\n\r\n- Inflation has slowed [2]. Is that all? Repairs will cost $9bn.\r\n"
    claims = await rules.check_text(text, DOCUMENTS, max_claims=2)
    assert [(text[claim.start : claim.end], claim.verdict) for claim in claims] == [
        ("Inflation has slowed", "supported"),
        ("Repairs will cost $9bn.", "unsupported"),
    ]


async def test_a_text_with_too_many_sentences_is_refused(rules):
    with pytest.raises(NewsAgentError, match="NEWS_AGENT_MAX_CHECK_CLAIMS"):
        await rules.check_text("It rained. " * 3, DOCUMENTS, max_claims=2)


async def test_copies_of_one_story_count_once(rules):
    documents = [document(PORT), document(PORT, 2, story="story-1"), document(PORT, 3)]
    true, false = await rules.check_claims(["40 were injured.", "90 were injured."], documents)
    assert (true.sources, true.independent_sources) == ([1, 2, 3], 2)
    assert (false.sources, false.independent_sources) == ([], 0)


async def test_a_near_copy_costs_no_call(with_model, model):
    (claim,) = await with_model.check_claims([FIRST_SENTENCE], DOCUMENTS)
    assert (claim.verdict, claim.checked_by, model.requests) == ("supported", "rules", [])


async def test_a_near_copy_with_another_figure_costs_no_call(with_model, model):
    (claim,) = await with_model.check_claims(["Repairs will cost $9bn."], DOCUMENTS)
    assert (claim.verdict, claim.checked_by, model.requests) == ("unsupported", "rules", [])


async def test_a_claim_too_long_to_check_says_so(with_model, model):
    (claim,) = await with_model.check_claims([PORT * 20], DOCUMENTS)
    assert (claim.verdict, model.requests) == ("unsure", [])
    assert "too long" in claim.reason


async def test_the_models_quote_becomes_the_sources_own_sentence(with_model, model):
    script(model, "supported", "“Closed on tuesday, after a storm…”")
    (claim,) = await with_model.check_claims([PARAPHRASE], DOCUMENTS)
    assert (claim.verdict, claim.checked_by, claim.independent_sources) == ("supported", "model", 1)
    assert [(item.source, item.quote) for item in claim.evidence] == [(1, FIRST_SENTENCE)]


@pytest.mark.parametrize("quote", [None, "Bad weather halted shipping", "Inflation has", "of the"])
async def test_support_needs_a_quote_from_the_cited_source(with_model, model, quote):
    script(model, "supported", quote)
    documents = [document(f"{PORT} It is one of the largest."), DOCUMENTS[1]]
    (claim,) = await with_model.check_claims([PARAPHRASE], documents)
    assert (claim.verdict, claim.evidence) == ("unsure", [])


async def test_the_model_can_overrule_word_overlap(with_model, model):
    script(model, "unsupported", reason="Not so, see https://made.up")
    (claim,) = await with_model.check_claims([LIKELY], DOCUMENTS)
    assert (claim.verdict, claim.reason) == ("unsupported", "Not so, see")


async def test_a_flag_with_an_unrelated_quote_and_no_reason_is_only_a_doubt(with_model, model):
    script(model, "unsupported", "Ferries to Ostrey")
    (claim,) = await with_model.check_claims([LIKELY], DOCUMENTS)
    assert (claim.verdict, claim.checked_by) == ("unsure", "model")


@pytest.mark.parametrize("checks", [[], [{"n": 1, "verdict": "unsure"}]])
async def test_without_an_opinion_the_rules_decide(with_model, model, warnings, checks):
    model.script("SentenceChecks", {"checks": checks})
    (claim,) = await with_model.check_claims([LIKELY], DOCUMENTS)
    assert (claim.verdict, claim.checked_by, warnings) == ("supported", "rules", [])


@pytest.mark.parametrize("reply", [Reply(status=503), Reply(chunks=["No JSON here"])])
async def test_a_failing_model_gives_unsure_and_one_warning(with_model, model, warnings, reply):
    model.script("SentenceChecks", reply)
    claims = await with_model.check_claims([LIKELY] * 4, DOCUMENTS)
    assert {claim.verdict for claim in claims} == {"unsure"}
    assert [code for code, _ in warnings] == ["checker_failed"]


async def test_a_spent_budget_gives_unsure(open_checker):
    async with open_checker(budget=10) as checker:
        (claim,) = await checker.check_claims([LIKELY], DOCUMENTS)
    assert claim.verdict == "unsure"


async def test_a_wrong_key_is_an_error(with_model, model):
    model.script("SentenceChecks", Reply(status=401))
    with pytest.raises(NewsAgentError) as raised:
        await with_model.check_claims([LIKELY], DOCUMENTS)
    assert raised.value.code == "model_misconfigured"


async def test_the_model_reads_passages_unless_the_languages_differ(with_model, model):
    filler = " ".join(f"The market was quiet on day {n} of the year." for n in range(100))
    documents = [document(f"{PORT} {filler} The lighthouse is dark."), DOCUMENTS[1]]
    script(model, "supported", "The lighthouse is dark")
    await with_model.check_claims([LIKELY], documents)
    (claim,) = await with_model.check_claims(["El faro de la ciudad está apagado [1]."], documents)
    english, spanish = (request.sources for request in model.calls("SentenceChecks"))
    assert list(english) == list(spanish) == [1]
    assert FIRST_SENTENCE in english[1]
    assert len(english[1]) < 2000 < len(spanish[1])
    assert (claim.verdict, claim.evidence[0].quote) == ("supported", "The lighthouse is dark.")
