"""Drafts in the forms that capable models write, over the demo archive."""

import tomllib
from importlib.resources import files

import pytest

from news_agent.checking import Draft
from tests.checking.sources import THURSDAY, document
from tests.support.replies import judge, lines_to_check

_ARCHIVE = tomllib.loads(files("mcp_tools").joinpath("data/demo.toml").read_text("utf-8"))
DOCUMENTS = [
    document(article["text"], n, title=article["title"])
    for n, article in enumerate(_ARCHIVE["article"][:7], 1)
]
ANALYSIS = {"kind": "analysis"}
CAVEAT = {"kind": "caveat", "quotes": []}

# A draft, what a careful judge says of some lines, and what strict checking changes in it.
FORMS = {
    "timeline": (
        """The strike began nine days after the vote. [1][3]

**Timeline (2022)**

- **Ballot.** 87% backed a walkout. [1]
- **Talks fail.** They ended after 14 hours. [2] The union turned down 4.5%. [2]

The sources give no date for mediation.""",
        {"Timeline": None, "Ballot": None, "no date": CAVEAT},
        {},
    ),
    "bullets and a recommendation": (
        """# Port Halvern: Board Summary

- **The port is shut.** All four terminals closed. [3]
- **Diversion is dear.** Trucking from Selmouth costs 50% more than a week ago. [2]

**Recommendation:** The board should book space at Selmouth now. No source prices a long strike.""",
        {"Summary": None, "Recommendation": ANALYSIS, "No source": CAVEAT},
        {"now.": "now. [analysis]"},
    ),
    "a heading that is false": (
        """## Cost: 81 million crowns a day

The chamber of commerce expects 18 million a day. [6]""",
        {"81 million": "unsupported"},
        {"## Cost: 81 million crowns a day\n\n": ""},
    ),
    "a table with swapped columns": (
        """| | Union | Port authority |
|---|---|---|
| **Pay rise** | 4.5% [3] | 9% [3] |
| **Cranes** | Would cost 300 jobs [1] | No dismissals [1] |""",
        {"Union: 4.5% | Port authority: 9%": "unsupported"},
        {"| **Pay rise** | 4.5% [3] | 9% [3] |\n": ""},
    ),
    "a wrong speaker, and what leans on him": (
        """Exporters put the loss at 45 million crowns a day. [7] The minister asked \
for a return-to-work order. [7] That would be a first. Ferries still run. [3]""",
        {"minister asked": "unsupported", "a first": ANALYSIS | {"refers_back": True}},
        {" The minister asked for a return-to-work order. [7] That would be a first.": ""},
    ),
    "an explanation": (
        """A strike costs money because **cargo stops moving**:

1. **Ships wait.** A ship at $30,000 a day loses $300,000 in ten days.
2. **Factories run short.**""",
        {"": {"kind": "background"}},
        {},
    ),
    "another language": (
        """Unos 2.400 estibadores están en huelga. [3]

**Qué piden**

- **Salario:** una subida del 9 % y «límites a las grúas automáticas». [3]""",
        {"Qué piden": None},
        {},
    ),
}


@pytest.mark.parametrize(("text", "opinions", "changes"), FORMS.values(), ids=FORMS)
async def test_strict_checking_changes_only_what_is_false_or_the_writers_own(
    with_model, model, text, opinions, changes
):
    model.script("SentenceChecks", judge(opinions))
    today = THURSDAY.date()
    async with Draft(DOCUMENTS, with_model, lambda _: None, strict=True, today=today) as draft:
        draft.feed(text)
        checked = await draft.finish()

    for old, new in changes.items():
        text = text.replace(old, new)
    assert checked.body == text
    assert not any(claim.is_flagged for claim in checked.claims)
    asked = [line for call in model.calls("SentenceChecks") for *_, line in lines_to_check(call)]
    assert all(any(key in line for line in asked) for key in opinions)


async def test_a_lead_in_is_read_against_its_whole_list_and_knows_of_the_rest(with_model, model):
    model.script("SentenceChecks", judge({}))
    quoted = [
        f"- {document.text.partition('. ')[0]}. [{n}]" for n, document in enumerate(DOCUMENTS, 1)
    ]
    text = "\n".join(["Things have got twice as bad:", "", *quoted[:3]])
    async with Draft(DOCUMENTS, with_model, lambda _: None, strict=False, today=THURSDAY) as draft:
        draft.feed(text)
        await draft.finish()
    [call] = [call for call in model.calls("SentenceChecks") if "twice as bad" in call.prompt]
    assert {1, 2, 3} <= set(call.sources) != set(range(1, 8))
    assert "Other sources, not shown: " in call.prompt
