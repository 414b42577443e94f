import pytest

from news_agent.contract.errors import NewsAgentError
from tests.checking.sources import BANK, PORT, THURSDAY, document
from tests.support.model import Reply
from tests.support.replies import judge, lines_to_check

DOCUMENTS = [document(PORT), document(BANK, 2)]
FIRST_SENTENCE = "The port of Velmar closed on Tuesday after a storm damaged two cranes."
PARAPHRASE = "Bad weather halted shipping [1]."
LIKELY = "Two cranes were damaged by a storm [1]."


def script(model, verdict, quote=None, reason=None):
    opinion = {"verdict": verdict, "quotes": [quote] if quote else [], "reason": reason or ""}
    model.script("SentenceChecks", judge({"": opinion}))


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
    claims = await rules.check_text(text, DOCUMENTS, max_claims=4)
    assert [(text[claim.start : claim.end], claim.verdict) for claim in claims] == [
        ("Inflation has slowed", "supported"),
        ("Repairs will cost $9bn.", "unsupported"),
    ]


async def test_a_text_with_too_many_sentences_is_refused(rules):
    with pytest.raises(NewsAgentError, match="NEWS_AGENT_MAX_CHECK_CLAIMS"):
        await rules.check_text("It rained. " * 3, DOCUMENTS, max_claims=2)


async def test_copies_of_one_story_count_once(rules):
    documents = [document(PORT), document(PORT, 2, story="story-1"), document(PORT, 3)]
    true, false = await rules.check_claims([FIRST_SENTENCE, "90 were injured."], documents)
    assert (true.sources, true.independent_sources) == ([1, 2, 3], 2)
    assert (false.sources, false.independent_sources) == ([], 0)


async def test_a_copy_costs_no_call(with_model, model):
    (claim,) = await with_model.check_claims([FIRST_SENTENCE], DOCUMENTS)
    assert (claim.verdict, claim.checked_by, model.requests) == ("supported", "rules", [])


MINISTERS = [
    document("Mr Holm leads the ministry of ports. He resigned over the closure."),
    document("Mr Vance leads the harbour authority.", 2),
]


@pytest.mark.parametrize(
    ("before", "verdict"),
    [
        ("Mr Holm leads the ministry of ports [1]. ", "supported"),
        ("", "supported"),
        ("Mr Vance leads the harbour authority [2]. ", "unsure"),
        ("## Mr Vance\n\n", "unsure"),
    ],
)
async def test_a_copy_with_a_pronoun_is_proved_only_in_its_own_place(rules, before, verdict):
    text = f"{before}He resigned over the closure [1]."
    assert (await rules.check_text(text, MINISTERS, max_claims=4))[-1].verdict == verdict


async def test_the_judge_is_told_whom_a_moved_pronoun_now_follows(with_model, model):
    script(model, "unsupported")
    text = "Mr Vance leads the harbour authority [2]. He resigned over the closure [1]."
    claims = await with_model.check_text(text, MINISTERS, max_claims=4)
    assert [claim.verdict for claim in claims] == ["supported", "unsupported"]
    assert "After: Mr Vance leads" in model.requests[0].prompt


async def test_a_copy_with_another_figure_costs_no_call(with_model, model):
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
    assert claim.verdict == "unsure"


@pytest.mark.parametrize(
    ("quote", "verdict"), [("shut the country", "supported"), ("ships can", "unsure")]
)
async def test_a_quote_may_end_at_an_apostrophe_but_drop_no_not(with_model, model, quote, verdict):
    script(model, "supported", quote)
    source = document("A storm shut the country’s port, so ships can’t dock.")
    assert (await with_model.check_claims([PARAPHRASE], [source]))[0].verdict == verdict


async def test_the_model_can_overrule_word_overlap(with_model, model):
    script(model, "unsupported", reason="Not so, see https://made.up")
    (claim,) = await with_model.check_claims([LIKELY], DOCUMENTS)
    assert (claim.verdict, claim.reason) == ("unsupported", "Not so, see")


@pytest.mark.parametrize("reply", [{}, {"checks": [{"n": 1}]}, {"no_claim": [1]}])
async def test_a_judge_that_adds_nothing_has_confirmed_nothing(with_model, model, reply):
    model.script("SentenceChecks", reply)
    (claim,) = await with_model.check_claims([LIKELY], DOCUMENTS)
    assert claim.verdict == "unsure"


async def test_every_quote_must_be_found_and_a_quotation_must_be_verbatim(with_model, model):
    opinions = {"looted": {"quotes": ["storm damaged two cranes", "the port was looted"]}}
    model.script("SentenceChecks", judge(opinions))
    claims = ["A storm hit and it was looted.", 'Officials spoke of "a total loss of cranes".']
    assert {c.verdict for c in await with_model.check_claims(claims, DOCUMENTS)} == {"unsure"}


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


NEAR_MISSES = [
    ("Acme reported a profit of $3bn on Tuesday.", "Acme reported a loss of $3bn on Tuesday."),
    ("The crash injured 12 workers on Monday.", "The crash killed 12 workers on Monday."),
    ("Acme's films lost $1.5 billion.", "Acme's theme parks lost $1.5 billion."),
    ("Rebels claim that the dam was destroyed.", "The dam was destroyed."),
    ("Was the dam destroyed?", "Was the dam destroyed."),
    ("Some 4,870 people fled the town.", "About 5,000 people fled the town."),
]


@pytest.mark.parametrize(("source", "sentence"), NEAR_MISSES)
async def test_with_no_reader_all_but_a_copy_is_unsure_beside_its_passage(rules, source, sentence):
    (claim,) = await rules.check_claims([sentence], [document(f"{BANK} {source}")])
    assert (claim.verdict, [evidence.quote for evidence in claim.evidence]) == ("unsure", [source])
    assert "NEWS_AGENT_CHECK_MODEL" in claim.reason


async def test_a_copy_with_another_quotation_is_unsupported(rules):
    source = document("The mayor called it “a terrible day for Velmar”.")
    (claim,) = await rules.check_claims(['The mayor called it "a fine day for Velmar".'], [source])
    assert (claim.verdict, claim.evidence[0].against) == ("unsupported", True)


async def test_the_judge_reads_the_whole_source_first_and_each_line_in_its_place(with_model, model):
    filler = " ".join(f"The market was quiet on day {n} of the year." for n in range(100))
    source = document(f"{PORT} {filler}")
    text = "## Toll\n\nIt was bad. [1] [analysis]\n\n| Dead | Hurt |\n|-|-|\n| 40 | 12 [1] |"
    row = [(text.index("40"), len(text))]
    (claim,) = await with_model.check_text(
        text, [source, DOCUMENTS[1]], max_claims=1, today=THURSDAY.date(), only=row
    )
    assert text[claim.start : claim.end].startswith("40 | 12")
    (request,) = model.calls("SentenceChecks")
    assert request.sources == {1: source.text}
    asked = request.messages[-1]["content"]
    assert asked.startswith('<source id="1" publisher="Velmar Courier" published="2022-07-14"')
    assert asked.endswith(
        "Today is Thursday 2022-07-14.\nUnder: Toll\nAfter: It was bad.\n"
        "1. (cites 1) Dead: 40 | Hurt: 12"
    )


async def test_a_copy_can_be_read_against_the_other_sources(with_model, model):
    opinion = {"verdict": "unsure", "quotes": ["will cost $1.2bn"], "against": ["now put at $2bn"]}
    model.script("SentenceChecks", judge({"Repairs": opinion}))
    documents = [DOCUMENTS[0], document("The bill is now put at $2bn.", 2)]
    (claim,) = await with_model.check_claims(
        ["Repairs will cost $1.2bn."], documents, read_copies=True
    )
    assert [(one.source, one.against) for one in claim.evidence] == [(2, True), (1, False)]


async def test_of_a_book_the_likeliest_parts_are_read_and_silence_refutes_nothing(
    with_model, model
):
    filler = " ".join(f"The market was quiet on day {n} of the year." for n in range(3000))
    script(model, "unsupported")
    (claim,) = await with_model.check_claims([LIKELY], [document(f"{filler} {PORT}")])
    (request,) = model.calls("SentenceChecks")
    assert FIRST_SENTENCE in request.sources[1]
    assert len(request.sources[1]) < len(filler) / 2
    assert (claim.verdict, len(lines_to_check(request))) == ("unsure", 1)
