"""What the scripted model writes about the strike in the demo archive."""

import re

from tests.support.replies import judge

QUESTION = "What is happening with the strike at Port Halvern?"
DOUBTFUL = "Both sides expect the strike to be over by the weekend"
WRONG = "Passenger ferries have also been cancelled"
PLAN = [
    "Why are dockworkers on strike at Port Halvern?",
    "What will the Port Halvern strike cost the economy?",
    "How are shippers responding to the Port Halvern strike?",
]

# `{words}` cites the first source that has those words.
ANSWER = f"""\
**About 2,400 dockworkers have shut all four container terminals** in an open-ended strike over \
pay {{2,400}}. The union wants 9 percent and limits on automated cranes, against an offer of 4.5 \
percent over two years {{2,400}}. By midday, 31 ships were waiting outside the harbour {{2,400}}.

| Estimate by | Cost a day | What it stresses |
|---|---|---|
| Halvern Chamber of Commerce | 18 million crowns | Fish exports {{18 million}} |
| Tessaly Exporters' Federation | 45 million crowns | Idle factories {{45 million}} |

The gap suggests that the real cost depends on whether factories run out of parts \
{{45 million}}. {DOUBTFUL} {{2,400}}."""

BRIEF = f"""\
# The Port Halvern strike and what it will cost

## Executive Summary

About 2,400 dockworkers have closed the port's four container terminals in a dispute over pay \
and automation {{2,400}}. The port handles 38 percent of the country's container traffic \
{{2,400}}. Manufacturers look likely to feel the stoppage before shoppers do {{45 million}}\
{{18 million}}.

## Key Findings

- The union is asking for 9 percent, and the authority has offered 4.5 percent over two years \
{{2,400}}.
- Dravon Motors has parts for only four days of production at Kestwick {{45 million}}.
- Supermarkets in the region say that they hold ten days of stock {{18 million}}.
- {DOUBTFUL} {{2,400}}.

## Where Sources Disagree

| Estimate by | Cost a day |
|---|---|
| Halvern Chamber of Commerce | 18 million crowns {{18 million}} |
| Tessaly Exporters' Federation | 45 million crowns {{45 million}} |

## Knowledge Gaps

The reports do not say how the two estimates were made."""

OPINIONS = {
    "The gap suggests": {"kind": "analysis", "quotes": ["Its estimate includes factories"]},
    "look likely": {"kind": "analysis", "quotes": ["has parts for four days of production"]},
    "do not say": {"kind": "caveat", "quotes": []},
    "what it will cost": None,
    DOUBTFUL: {
        "verdict": "unsure",
        "quotes": ["expected both sides to meet within two days"],
        "reason": "The ministry expects a meeting within two days. No report gives an end date.",
    },
    WRONG: {
        "verdict": "unsupported",
        "against": ["Passenger ferries are not affected"],
        "reason": "The report says that ferries are running.",
    },
}


def citing(text):
    """Script a writer that fills in the citations of `text` from the sources in its prompt."""

    def write(request):
        def cite(found):
            ids = (n for n, source in request.sources.items() if found[1] in source)
            return f"[{next(ids, min(request.sources))}]"

        return re.sub(r"\{(.+?)\}", cite, text)

    return write


def script_strike(model, text=ANSWER):
    model.script("FetchDecision", {"queries": ["Port Halvern strike", "Port Halvern strike cost"]})
    model.script("ResearchPlan", {"questions": PLAN})
    model.script("writer", citing(text))
    model.script("SentenceChecks", judge(OPINIONS))
