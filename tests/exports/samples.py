"""Finished runs about an invented port.

In their Markdown, `{…}` is a supported claim, `{!…}` an unsupported one and `{?…}` an unsure one.
"""

import re
from datetime import UTC, datetime, timedelta

from news_agent.contract.answers import Answer, Claim, Evidence, Source
from news_agent.contract.records import Run

NOW = datetime(2031, 3, 18, 9, 30, tzinfo=UTC)
_CLAIM = re.compile(r"\{([!?]?)(.+?)\}((?: ?\[\d+\])*)")
_VERDICTS = {"": "supported", "!": "unsupported", "?": "unsure"}
_REASONS = {
    "supported": "The source says the same.",
    "unsupported": "The source gives a different figure.",
    "unsure": "No passage settles it.",
}
_STORIES = [
    ("Harbour Courier", "Dockers walk out at Port Veldra after pay talks fail", 14, "high"),
    ("Freight Ledger", "Ships queue off Veldra as the strike enters its second week", 7, "medium"),
    ("Northmark Wire", "Ministry puts the daily cost of the port strike at $38 million", 6, "high"),
    ("Coastal Post", "Growers count their losses as fruit waits on the quay", 6, "unverified"),
    ("Harbour Courier", "Union and port authority return to the table", 1, "high"),
    ("Trade Notes", "What the Veldra stoppage means for rail freight", None, "medium"),
]

BRIEF = """# The Port Veldra strike: cost, backlog and the way out

## Executive Summary

{Port Veldra has been closed since 4 March, when about 2,400 dockers walked out over pay} [1]. \
{The trade ministry puts the cost at $38 million a day} [3]. {Talks resumed on Monday, and both \
sides describe the gap as narrow} [5].

## Key Findings

### The backlog will outlast the strike

{By the second week, 61 ships were waiting at anchor} [2]. {The port authority expects to need \
three weeks to clear them once work resumes} [2][5]. {!Two carriers have dropped the port for \
good} [2]. [unsupported]

### Growers are losing most

- {**Fresh fruit** exports fell 72% in the first week} [4].
- {Cold stores near the quay are full} [4].
  - {?Some growers have stopped picking} [4]. [unconfirmed]
- {Rail operators added 14 trains a week to neighbouring ports} [6].

### The two offers

| Party | Pay rise | Term | Workers covered |
|---|---|---|---|
| {Dockers' union | 9.5% | One year | 2,400} [1] |
| {Port authority | 6% | Two years | 2,150} [5] |
| {?Mediator | 7.5% | 18 months | 2,400} [5] [unconfirmed] |

## Where Sources Disagree

1. {The ministry's estimate of the cost is twice that of the chamber of commerce} [3][2].
2. {The union says that *every* terminal is shut, while the authority says one is working} [1][5].

## Knowledge Gaps

- No source says whether the government would order a return to work.
- Nothing was found on the effect on shop prices.
"""

CHAT = """{Port Veldra has been closed since 4 March} [1]. {About 2,400 dockers are on strike over \
pay} [1][2].

- {The trade ministry puts the cost at $38 million a day} [3].
- {!The strike has spread to nine other ports} [2]. [unsupported]
- {?A deal is expected this week} [5]. [unconfirmed]
"""


def source(number, **changes):
    publisher, title, age, credibility = _STORIES[(number - 1) % len(_STORIES)]
    fields = {
        "id": number,
        "url": f"https://news.example/{number}/port-veldra",
        "title": title,
        "publisher": publisher,
        "published": NOW - timedelta(days=age + (number - 1) // len(_STORIES)) if age else None,
        "credibility": credibility,
        "read": "full",
        "story": str(number),
        "origin": "archive",
        "retrieved_at": NOW,
    }
    return Source(**fields | changes)


def quote_for(sentence):
    return f"Officials confirmed it on the quay. {sentence.replace('*', '')}, their statement said."


def answer(markup, sources=None, **changes):
    body, claims, cursor = "", [], 0
    for found in _CLAIM.finditer(markup):
        body += markup[cursor : found.start()]
        verdict, text = _VERDICTS[found[1]], found[2]
        cited = [int(number) for number in re.findall(r"\d+", found[3])]
        backing = cited if verdict == "supported" else []
        claim = Claim(
            id=len(claims) + 1,
            text=text,
            sources=cited,
            verdict=verdict,
            evidence=[Evidence(source=number, quote=quote_for(text)) for number in backing],
            independent_sources=len(backing),
            reason=_REASONS[verdict],
            checked_by="rules",
            start=len(body),
            end=len(body) + len(text),
        )
        claims.append(claim)
        body, cursor = body + text + found[3], found.end()
    body += markup[cursor:]
    if sources is None:
        sources = [source(n) for n in sorted({n for claim in claims for n in claim.sources})]
    fields = {"text": body + "\n\nSources: …", "body_end": len(body), "mode": "model"}
    return Answer(**fields | changes, claims=claims, sources=sources)


def run(answer, query="What is happening at Port Veldra?", **changes):
    fields = {"id": "run-1", "thread_id": "port", "kind": "chat", "status": "succeeded"}
    return Run(**fields | changes, query=query, answer=answer, created_at=NOW, finished_at=NOW)


def brief(markup=BRIEF):
    return run(answer(markup, version=1), "What does the Port Veldra strike cost?", kind="brief")


def chat():
    return run(answer(CHAT))


def one_line():
    return run(answer("{The port reopened on Tuesday} [5]."), "Is the port open?", id="run-2")


def conversation():
    cancelled = run(
        None, "And the railways?", id="run-3", status="cancelled", partial_text="Rail traffic is up"
    )
    return [chat(), cancelled, one_line()]


def revision(version=2, markup=BRIEF):
    changes = {"id": f"run-{version}", "kind": "brief", "revision_of": f"run-{version - 1}"}
    return run(answer(markup, version=version), "add a section on tourism", **changes)


def long_conversation(turns=12, findings=5):
    """Each turn is about another town, and finds the same article again under a new id."""
    runs = []
    for turn in range(1, turns + 1):
        lines = "".join(
            f"- {{Town {turn} lost {turn * 100 + n} jobs}} [{turn}]. (Wire, 2031-03-04)\n"
            for n in range(findings)
        )
        found = answer(f"Extracts:\n\n{lines}", [source(1, id=turn)])
        runs.append(run(found, f"What of town {turn}?", id=f"run-{turn}"))
    return runs


def long_brief(findings=90, around=BRIEF):
    """Twenty pages of PDF."""
    sections = []
    for number in range(1, findings + 1):
        a, b = number % 40 + 1, (number * 7) % 40 + 1
        sections.append(
            f"### Terminal {number} and the trade that depends on it\n\n"
            f"{{Terminal {number} handled {1000 + number * 37:,} containers in the week before the "
            f"strike, most of them bound for factories in the northern provinces}} [{a}]. "
            f"{{Its operator says that {number + 3} ships have since been sent to other ports, "
            f"where berths are scarce and fees have risen}} [{b}][{a}]. "
            f"{{?Hauliers who serve terminal {number} expect to lay off drivers if the gates stay "
            f"shut beyond the end of the month}} [{b}]. [unconfirmed]\n\n"
            f"- {{Storage charges there rose {number}% in a week}} [{a}].\n"
            f"- {{Customs officers at gate {number} were moved to the airport}} [{b}].\n\n"
        )
    return brief(around.replace("## Where", "".join(sections) + "## Where"))
