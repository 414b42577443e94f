"""Edits to any text leave the other claims, and the text around them, as they were."""

import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.checking import CheckedText, Checker, Draft
from news_agent.workflows.edit import splicing
from tests.checking.sources import document

SENTENCES = [
    "Prices rose 3.5% in the U.S. [1].",
    "**Fish** spoiled [1][2].",
    "港口已经关闭[2]。",
    "He said “no deal” [2].",
    "Talks 🤝 resume [1] on Friday.",
]
SHAPES = ["{}", "{} {}", "- {}\n- {} {}", "1. {}\n2. {}", "## News\n\n{}", "> {}"]


async def checked(text):
    sources = [document("Nothing to see.", source_id=n) for n in (1, 2)]
    async with Draft(sources, Checker().for_run(None, print), id, strict=False) as draft:
        draft.feed(text)
        return await draft.finish()


@st.composite
def texts(draw):
    shapes = draw(st.lists(st.sampled_from(SHAPES), min_size=1, max_size=3))
    sentences = [draw(st.sampled_from(SENTENCES)) for _ in range(9)]
    return asyncio.run(checked("\n\n".join(shapes).format(*sentences)))


@settings(max_examples=60)
@given(texts(), st.data())
def test_one_claim_changes_and_no_other(text, data):
    pieces = splicing.cut(text)
    assert splicing.joined(pieces) == text
    claim = data.draw(st.sampled_from(text.claims))
    others = [one.text for one in pieces if one.claim and one.claim.id != claim.id]

    removed = splicing.joined(splicing.remove(pieces, claim.id))
    assert [one.text for one in splicing.cut(removed) if one.claim] == others
    assert removed.body.count("[unconfirmed]") == len(others)
    assert removed.body == removed.body.strip() and "\n\n\n" not in removed.body
    assert not {"-", ">", "1.", "2."} & {line.strip() for line in removed.body.split("\n")}

    rewritten = splicing.joined(splicing.rewrite(pieces, claim.id, "Ships wait"))
    new = rewritten.claims[claim.id - 1]
    assert rewritten.body[new.start : new.end] == "Ships wait"
    assert rewritten.body[: new.start] == text.body[: claim.start]
    assert rewritten.body.endswith("".join(one.text for one in pieces[2 * claim.id :]))


def test_a_removed_item_takes_its_label_byline_and_notes_along():
    def item(words, notes):
        extract = CheckedText.of_extracts([(1, words)], [document(words)], template="{}")
        return CheckedText.join("- **Updated:** ", extract, f" (Post, 2026-03-02){notes}")

    first, last = item("Nine died.", "\n  - Earlier: “Two died.”"), item("Rain fell.", "\n  - Also")
    pieces = splicing.cut(CheckedText.join(first, "\n", last))
    assert splicing.joined(splicing.remove(pieces, 1)) == last
    assert splicing.joined(splicing.remove(pieces, 2)) == first
