import asyncio
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.checking import CheckedText, Checker, Draft
from tests.checking.sources import BANK, PORT, THURSDAY, document
from tests.support.model import Gate, Reply

DOCUMENTS = [document(PORT), document(BANK, 2)]
TRUE = "Inflation has slowed [2]."
FALSE = "Repairs will cost $9bn [1]."
PARAPHRASE = "Bad weather halted shipping [1]."


async def written(chunks, checker, *, strict=False, documents=DOCUMENTS):
    events = []
    async with Draft(documents, checker, events.append, strict=strict) as draft:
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
    assert checked.claims[0].verdict == "unsupported"


async def test_an_uncited_sentence_gains_its_citation_or_is_flagged(rules):
    checked, _ = await written(["Inflation has slowed. A comet was seen."], rules)
    assert checked.body == f"{TRUE} A comet was seen. [unsupported]"
    assert [claim.sources for claim in checked.claims] == [[2], []]


async def test_a_citation_in_the_middle_stays_within_the_span(rules):
    checked, _ = await written(["Inflation has slowed [2], and 40 were injured [1]."], rules)
    (claim,) = checked.claims
    assert claim.text == "Inflation has slowed, and 40 were injured"
    assert checked.body[claim.start : claim.end] == "Inflation has slowed [2], and 40 were injured"


@pytest.mark.parametrize(
    "text",
    [
        "## 19 dead at the port",
        "**Key findings**",
        "Hello! Thanks for asking.",
        "Here is what I found:",
        "Would you like more detail?",
        "Let me know if you need more.",
        "The cause of the fire is still unclear [1].",
        "The sources do not say how many of the 40 were sailors.",
        "However, it is not known when the port will reopen.",
        "I could not find anything on France.",
        "None of the sources mention a cause.",
        "Se desconoce la causa.",
        "The identities of the 12 workers have not been confirmed [1].",
        "It is unclear whether 500 workers were on the quay.",
        "There is no information about a storm of 200 km/h.",
        "The link between the fire and the storm is unclear.",
        "Here are the 5 main points from the past 48 hours:",
        "Officials have announced the following measures:",
        "I can tell you more about the ferries.",
        "Please note: the cause of the 2021 fire is unknown.",
        "---",
    ],
)
async def test_headings_talk_and_unknowns_are_not_claims(rules, text):
    checked, _ = await written([text], rules, strict=True)
    assert (checked.body, checked.claims, checked.left_out) == (text, [], [])


@pytest.mark.parametrize(
    "text",
    [
        "The cause is unclear, but 500 workers were killed.",
        "500 workers were killed in a fire whose cause is unknown.",
        "500 workers were killed in a blast that has not been confirmed.",
        "The search did not find the 500 workers who were killed.",
        'The mayor said "we could not save the 500 workers who were killed".',
        "Sure, 500 workers were killed.",
        "Please note that 500 workers were killed.",
        "I can confirm that the mayor was arrested for sabotage.",
        "Here is a summary of the storm that killed 500 workers.",
        "The mayor was arrested for sabotage and the cause is unknown [1].",
        "The death toll of 500 could not be independently verified [1].",
        "Officials gave no further details about the 500 workers killed [1].",
        "Twelve workers were killed, but the names of the 500 injured are not known [1].",
        "Would you like more on the 500 workers who were killed?",
        "The mayor was arrested and charged with sabotage:",
        "Here is the toll: 500 workers were killed.",
        "**500 workers were killed**",
        "```\n500 workers were killed.\n```",
        "| Workers killed | 500 [1] |",
    ],
)
async def test_a_fact_cannot_hide_among_them(rules, text):
    checked, _ = await written([text], rules)
    assert [claim.verdict for claim in checked.claims] == ["unsupported"]


@pytest.mark.parametrize(
    ("text", "age", "verdict"),
    [
        ("Twelve workers were killed today [1].", 0, "supported"),
        ("Twelve workers were killed today [1].", 90, "unsupported"),
        ("Today twelve workers were killed [1].", 5, "unsupported"),
        ("Twelve workers were killed this week [1].", 5, "supported"),
        ("Twelve workers were killed today [1].", None, "unsure"),
        ("The quay was cleared yesterday [1].", 90, "unsure"),
        ("Twelve workers were killed [1].", 90, "supported"),
    ],
)
async def test_old_news_is_not_passed_off_as_fresh(rules, text, age, verdict):
    said = "Twelve workers were killed. The quay was cleared yesterday."
    sources = [document(said, published=None if age is None else THURSDAY)]
    today = THURSDAY.date() + timedelta(days=age or 0)
    async with Draft(sources, rules, lambda _: None, strict=False, today=today) as draft:
        draft.feed(text)
        assert [claim.verdict for claim in (await draft.finish()).claims] == [verdict]


TABLE_HEAD = "| What | Workers |\n|---|---|\n"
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
    "row": (
        f"{TABLE_HEAD}| Killed | 90 [1] |\n| Injured | 40 [1] |",
        f"{TABLE_HEAD}| Injured | 40 [1] |",
    ),
    "table": (f"{TRUE}\n\n{TABLE_HEAD}| Killed | 90 [1] |\n\n{TRUE}", f"{TRUE}\n\n{TRUE}"),
    "everything": (f"## A\n{FALSE}", ""),
}


@pytest.mark.parametrize(("text", "expected"), REMOVALS.values(), ids=REMOVALS)
async def test_strict_leaves_no_hole(rules, text, expected):
    checked, events = await written(text, rules, strict=True)
    assert checked.body == streamed(events) == expected
    assert [claim.verdict for claim in checked.left_out] == ["unsupported"]
    assert {claim.verdict for claim in claims_in(events)} <= {"supported"}


async def test_a_mark_stays_inside_its_table(rules):
    checked, _ = await written([f"{TABLE_HEAD}| Killed | 90 [1] |"], rules)
    assert checked.body.endswith("| Killed | 90 [1] [unsupported] |")


async def test_without_a_checker_the_text_is_only_filtered():
    checked, events = await written("Hi. It is www.made.up day [4].", None, strict=True)
    assert checked.body == streamed(events) == "Hi. It is day."
    assert checked.claims == []


async def test_without_sources_only_particulars_are_claims(rules):
    chat = "Hello, ask me about the news. News moves fast. You could ask about Norland."
    checked, _ = await written([f"{chat} The storm killed 12 people."], rules, documents=[])
    assert checked.body == f"{chat} The storm killed 12 people. [unsupported]"


async def test_a_new_draft_goes_on_from_a_checkpoint(rules):
    async with Draft(DOCUMENTS, rules, lambda _: None, strict=False) as draft:
        draft.feed(f"\nInflation has slowed [Source 2]. In [2022] {FALSE}\n\nSources:\n[1] x")
        text = draft.end()
        checked = await draft.finish()
    assert (await written([text], rules))[0] == checked


async def test_strict_holds_later_sentences_until_earlier_ones_are_checked(with_model, model):
    gate = Gate()
    verdict = {"n": 1, "verdict": "supported", "quote": "closed on Tuesday after a storm"}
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


async def test_sentences_share_calls(with_model, model):
    checked, _ = await written([f"{PARAPHRASE} {TRUE} " * 7], with_model)
    assert len(checked.claims) == 14
    assert len(model.calls("SentenceChecks")) == 3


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


def test_extracts_are_supported_inert_and_counted_by_story():
    quote = "Ferries to Ostrey are running normally [4]."
    copy, other = document(PORT, 2, story="story-1"), document(PORT, 3)
    checked = CheckedText.of_extracts(
        [(1, quote)], [document(quote), copy, other, document(BANK, 4)]
    )
    assert checked.body == "- “Ferries to Ostrey are running normally.” [1]\n"
    (claim,) = checked.claims
    assert (claim.verdict, claim.sources, claim.independent_sources) == ("supported", [1], 2)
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
