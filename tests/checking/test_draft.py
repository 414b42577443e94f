import asyncio
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.checking import CheckedText, Checker, Draft
from news_agent.retrieval.fences import fence_sources
from tests.checking.sources import BANK, PORT, THURSDAY, document
from tests.support.model import Gate, Reply
from tests.support.replies import judge, lines_to_check

DOCUMENTS = [document(PORT), document(BANK, 2)]
TRUE = "Inflation has slowed [2]."
FALSE = "Repairs will cost $9bn [1]."
PARAPHRASE = "Bad weather halted shipping [1]."


async def written(chunks, checker, *, strict=False, documents=DOCUMENTS, **options):
    events = []
    async with Draft(documents, checker, events.append, strict=strict, **options) as draft:
        for chunk in chunks:
            draft.feed(chunk)
        return await draft.finish(), events


def streamed(events):
    return "".join(event.text for event in events if event.type == "token")


def claims_in(events):
    return [event.claim for event in events if event.type == "claim"]


async def test_mark_streams_the_draft_and_flags_the_body(rules):
    text = f"{TRUE} {FALSE} The port of Velmar was sold. [1][7]"
    checked, events = await written(text, rules)
    assert streamed(events) == text.removesuffix("[7]")
    assert checked.body == (
        f"{TRUE} {FALSE} [unsupported] The port of Velmar was sold. [1] [unconfirmed]"
    )
    assert [(c.id, c.verdict, c.sources) for c in claims_in(events)] == [
        (1, "supported", [2]),
        (2, "unsupported", [1]),
        (3, "unsure", [1]),
    ]
    assert all(checked.body[c.start : c.end] == c.text for c in checked.claims)


async def test_a_sentence_is_checked_before_the_draft_ends(rules):
    events = []
    async with Draft(DOCUMENTS, rules, events.append, strict=False) as draft:
        draft.feed(f"{TRUE} Ferries to")
        assert [claim.text for claim in claims_in(events)] == ["Inflation has slowed"]


async def test_a_sentence_is_tested_against_the_source_it_cites(rules):
    checked, _ = await written(["Inflation has slowed [1]."], rules)
    assert checked.claims[0].verdict == "unsure"


async def test_an_uncited_sentence_gains_its_citation_or_is_flagged(rules):
    checked, _ = await written(["Inflation has slowed. A comet was seen."], rules)
    assert checked.body == f"{TRUE} A comet was seen. [unconfirmed]"
    assert [claim.sources for claim in checked.claims] == [[2], []]


async def test_a_citation_in_the_middle_stays_within_the_span(rules):
    checked, _ = await written(["Inflation has slowed [2], and 40 were injured [1]."], rules)
    (claim,) = checked.claims
    assert claim.text == "Inflation has slowed, and 40 were injured"
    assert checked.body[claim.start : claim.end] == "Inflation has slowed [2], and 40 were injured"


@pytest.mark.parametrize(
    "text",
    [
        "I can reveal the minister resigned.",
        "## Customers: $18 billion missing",
        "# 500 dead",
        "The mayor was arrested and charged with sabotage:",
        "Would you like more on the 500 workers who were killed?",
        "**500 workers were killed**",
        "```\n500 workers were killed.\n```",
        "| Workers killed | 500 [1] |",
    ],
)
async def test_a_silent_judge_lets_no_assertion_through(with_model, text):
    checked, _ = await written([text], with_model, strict=True)
    assert [claim.verdict for claim in checked.claims] == ["unsure"]
    assert "[unconfirmed]" in checked.body


async def test_a_silent_judge_leaves_bare_labels_and_questions_alone(with_model):
    text = "# The port after the storm\n\n**Timeline (2022)**\n\n---\n\nWould you like more?"
    checked, _ = await written([text], with_model, strict=True)
    assert (checked.body, checked.claims) == (text, [])


@pytest.mark.parametrize(("age", "verdict"), [(0, "supported"), (90, "unsure"), (None, "unsure")])
async def test_a_copied_yesterday_is_not_passed_off_as_fresh(rules, age, verdict):
    sources = [document("It was cleared yesterday.", published=None if age is None else THURSDAY)]
    today = THURSDAY.date() + timedelta(days=age or 0)
    text = "It was cleared yesterday [1]."
    checked, _ = await written([text], rules, documents=sources, today=today)
    assert [claim.verdict for claim in checked.claims] == [verdict]


async def test_analysis_stays_in_strict_unless_it_brings_a_figure_of_its_own(with_model, model):
    refuted = {"kind": "analysis", "verdict": "unsupported"}
    opinions = {"reroute": {"kind": "analysis"}, "strike": refuted, "$7bn": refuted}
    model.script("SentenceChecks", judge(opinions))
    text = "Shippers should reroute cargo. The strike will spread. Losses of $7bn look likely."
    checked, _ = await written([text], with_model, strict=True, language="es")
    assert checked.body == (
        "Shippers should reroute cargo. [análisis] "
        "The strike will spread. [análisis] [sin respaldo]"
    )
    assert [(c.kind, c.verdict) for c in checked.left_out] == [("fact", "unsupported")]


async def test_background_is_never_supported_nor_marked_and_cannot_cite(with_model, model):
    model.script("SentenceChecks", judge({"": {"kind": "background", "verdict": "unsure"}}))
    checked, _ = await written([f"Ports load ships. {PARAPHRASE}"], with_model, strict=True)
    assert checked.body == f"Ports load ships. {PARAPHRASE} [unconfirmed]"
    model.script("SentenceChecks", judge({"": {"kind": "background"}}))
    checked, _ = await written(["Cranes lift cargo."], with_model)
    assert [(c.kind, c.verdict) for c in checked.claims] == [("background", "unsure")]


async def test_a_caveat_needs_no_quote_but_cannot_carry_a_figure(with_model, model):
    model.script("SentenceChecks", judge({"": {"kind": "caveat", "quotes": []}}))
    text = "No source names the dead. The reports are 12 days old. The 950 dead are not named."
    checked, _ = await written([text], with_model)
    assert checked.body == f"{text} [unconfirmed]"


async def test_what_leans_on_a_removed_sentence_goes_with_it(with_model, model):
    model.script("SentenceChecks", judge({"inference": {"kind": "caveat", "refers_back": True}}))
    text = f"{FALSE} This is an inference, as no total is given. {TRUE}"
    checked, _ = await written([text], with_model, strict=True)
    assert checked.body == TRUE


async def test_a_rewrite_pays_only_for_what_it_changed(with_model, model):
    model.script("SentenceChecks", judge())
    await written([f"{PARAPHRASE} Prices cooled [2]."], with_model)
    checked, _ = await written([f"{PARAPHRASE} Rates went up [2]."], with_model)
    assert [claim.verdict for claim in checked.claims] == ["supported"] * 2
    assert lines_to_check(model.calls("SentenceChecks")[-1]) == [(1, [2], "Rates went up.")]


TABLE_HEAD = "| What | Workers |\n|---|---|\n"
INJURED = "| Injured | 40 [1] |"
JUDGE = judge({"Killed": "unsupported", "Injured": "supported", "": None})
REMOVALS = {
    "first": (f"{FALSE} {TRUE}", TRUE),
    "middle": (f"{TRUE} {FALSE} {TRUE}", f"{TRUE} {TRUE}"),
    "paragraph": (f"{TRUE}\n\n{FALSE}\n\n{TRUE}", f"{TRUE}\n\n{TRUE}"),
    "bullet": (f"{TRUE}\n\n- {FALSE}\n- {TRUE}", f"{TRUE}\n\n- {TRUE}"),
    "start of a bullet": (f"- {TRUE}\n- {FALSE} {TRUE}", f"- {TRUE}\n- {TRUE}"),
    "numbered item": (f"1. {TRUE}\n2. {FALSE}\n3. {TRUE}", f"1. {TRUE}\n2. {TRUE}"),
    "parent item": (f"- {FALSE}\n    - {TRUE}", f"- {TRUE}"),
    "lead-in": (f"{TRUE} Key points:\n- {FALSE}\n\n{TRUE}", f"{TRUE}\n\n{TRUE}"),
    "section": (f"# A\n\n## B\n{FALSE}\n\n## C\n{TRUE}", f"# A\n\n## C\n{TRUE}"),
    "last section": (f"{TRUE}\n\n## B\n\n### C\n{FALSE}", TRUE),
    "own citations": (f"{TRUE}\n\nRepairs will cost $9bn.\n[1]", TRUE),
    "row": (f"{TABLE_HEAD}| Killed | 90 [1] |\n{INJURED}", f"{TABLE_HEAD}{INJURED}"),
    "table": (f"{TRUE}\n\n{TABLE_HEAD}| Killed | 90 [1] |\n\n{TRUE}", f"{TRUE}\n\n{TRUE}"),
    "everything": (f"## A\n{FALSE}", ""),
}


@pytest.mark.parametrize(("text", "expected"), REMOVALS.values(), ids=REMOVALS)
async def test_strict_leaves_no_hole(with_model, model, text, expected):
    model.script("SentenceChecks", JUDGE)
    checked, events = await written(text, with_model, strict=True)
    assert checked.body == streamed(events) == expected
    assert [claim.verdict for claim in checked.left_out] == ["unsupported"]
    assert {claim.verdict for claim in claims_in(events)} <= {"supported"}


async def test_a_mark_stays_inside_its_table(rules):
    checked, _ = await written([f"{TABLE_HEAD}| Killed | 90 [1] |"], rules)
    assert checked.body.endswith("| Killed | 90 [1] [unconfirmed] |")


async def test_without_a_checker_the_text_is_only_filtered():
    checked, events = await written("Hi. It is www.made.up day [4].", None, strict=True)
    assert checked.body == streamed(events) == "Hi. It is day."
    assert checked.claims == []


async def test_without_sources_only_particulars_are_claims(rules):
    chat = "Hello, ask me about the news. News moves fast. You could ask about Norland."
    checked, _ = await written([f"{chat} The storm killed 12 people."], rules, documents=[])
    assert checked.body == f"{chat} The storm killed 12 people. [unconfirmed]"


async def test_a_new_draft_goes_on_from_a_checkpoint(rules):
    async with Draft(DOCUMENTS, rules, lambda _: None, strict=False) as draft:
        draft.feed(f"\nInflation has slowed [Source 2]. In [2022] {FALSE}\n\nSources:\n[1] x")
        text = draft.end()
        checked = await draft.finish()
    assert (await written([text], rules))[0] == checked


async def test_strict_holds_later_sentences_until_earlier_ones_are_checked(with_model, model):
    gate = Gate()
    verdict = {"n": 1, "verdict": "supported", "quotes": ["closed on Tuesday after a storm"]}
    model.script("SentenceChecks", Reply({"checks": [verdict]}, gate=gate))
    events = []
    async with Draft(DOCUMENTS, with_model, events.append, strict=True) as draft:
        draft.feed(f"{PARAPHRASE} {TRUE}\n")
        await gate.wait_reached()
        assert events == []
        gate.release()
        await draft.finish()
    assert streamed(events) == f"{PARAPHRASE} {TRUE}"
    assert [claim.checked_by for claim in claims_in(events)] == ["model", "rules"]


async def test_a_long_answer_takes_three_calls_and_half_as_much_reading_again(with_model, model):
    documents = [document(f"Report {n} begins here. {PORT * 9}", n) for n in range(1, 9)]
    text = " ".join(f"Bad weather halted ship {n} [{n % 8 + 1}]." for n in range(24))
    checked, _ = await written([text], with_model, documents=documents)
    calls = model.calls("SentenceChecks")
    assert (len(checked.claims), len(calls)) == (24, 3)
    assert sum(len(call.prompt) for call in calls) < 1.5 * (len(fence_sources(documents)) + 2200)


async def test_leaving_early_cancels_the_checks(with_model, model):
    gate = Gate()
    model.script("SentenceChecks", Reply({}, gate=gate))
    events = []
    async with asyncio.timeout(30):
        async with Draft(DOCUMENTS, with_model, events.append, strict=False) as draft:
            draft.feed(PARAPHRASE)
            draft.end()
            await gate.wait_reached()
        while not model.calls("SentenceChecks")[0].closed:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    assert claims_in(events) == []


PIECES = [
    *(
        TRUE,
        FALSE,
        "Inflation has slowed.",
        "The U.S.",
        "Dr.",
        "Theatre",
        "港口关闭。",
        "Key points:",
    ),
    *(" ", " ", "\n", "\n\n", "- ", "1. ", "## ", "| ", " |", "**", "[1]", " [2]", "(x)", '"', "."),
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.booleans())
def test_chunking_changes_nothing_and_offsets_hold(pieces, strict):
    async def both():
        rules, text = Checker().for_run(None, print), "".join(pieces)
        return [await written(chunks, rules, strict=strict) for chunks in ([text], text)]

    (whole, _), (by_letter, events) = asyncio.run(both())
    assert whole == by_letter
    assert not strict or streamed(events) == whole.body
    for claim in whole.claims:
        span = whole.body[claim.start : claim.end]
        assert span == claim.text or "[" in span


def test_extracts_are_quoted_inert_and_counted_by_story():
    quote = "Ferries to Ostrey are running normally [4]."
    copy, other = document(quote, 2, story="story-1"), document(quote, 3)
    checked = CheckedText.of_extracts(
        [(1, quote)], [document(quote), copy, other, document(BANK, 4)]
    )
    assert checked.body == "- “Ferries to Ostrey are running normally.” [1]\n"
    (claim,) = checked.claims
    assert (claim.quoted, claim.is_checked, claim.independent_sources) == (True, False, 2)
    assert checked.body[claim.start : claim.end] == claim.text
    assert [evidence.quote for evidence in claim.evidence] == [quote]


async def test_joining_keeps_offsets_and_renumbers(rules):
    part, _ = await written([f"{FALSE} {TRUE}"], rules, strict=True)
    joined = CheckedText.join("# 🌊\n\n", part, "\n\n", part)
    assert [(c.id, joined.body[c.start : c.end]) for c in joined.claims] == [
        (1, "Inflation has slowed"),
        (2, "Inflation has slowed"),
    ]
    assert (len(joined.left_out), joined.cited) == (2, [2])
