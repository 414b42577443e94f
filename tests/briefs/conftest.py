import pytest

from tests.support.stories import strike, strike_costs

TOPIC = "The dock strike at Port Halvern"
PLAN = [
    "Why are dockers on strike at Port Halvern?",
    "What does the Port Halvern strike cost traders?",
    "When will talks on the Port Halvern strike resume?",
]
REPORT = """# The Port Halvern strike

## Executive Summary

About 1,200 dockers walked out at Port Halvern on Monday in a strike over pay.

## Key Findings

The dock strike at Port Halvern is costing local traders $3 million a day.
"""


@pytest.fixture(autouse=True)
def story(web, model):
    web.add(strike())
    web.add(strike_costs())
    model.script("ResearchPlan", {"questions": PLAN})
    model.script("writer", REPORT)


def brief(user, thread_id="t", query=TOPIC, **fields):
    return user.ask(query, thread_id, **{"kind": "brief", "approve_plan": False} | fields)


def headings(text):
    return [line[3:] for line in text.splitlines() if line.startswith("## ")]
