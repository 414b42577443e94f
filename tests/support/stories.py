"""Fictional articles for the scripted web."""

from datetime import UTC, datetime, timedelta

from tests.support.web import Article

STRIKE_QUESTION = "What is happening with the dock strike at Port Halvern?"
STRIKE_FACT = "About 1,200 dockers walked out at Port Halvern on Monday in a strike over pay"


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def strike(**changes):
    text = f"""{STRIKE_FACT}.
The dock strike has left 14 container ships waiting outside the harbour.
The union wants a pay rise of 9 percent, and the port authority has offered 4 percent.
Exporters said that fresh fish was spoiling on the quays because of the strike.
Talks between the union and the port authority are expected to resume on Friday."""
    return Article(**{"title": "Dock strike shuts Port Halvern", "text": text} | changes)


def strike_costs(**changes):
    text = """The dock strike at Port Halvern is costing local traders $3 million a day.
Prices of imported fruit in Port Halvern have risen by 12 percent since the strike began.
The chamber of commerce blamed the strike on two years of frozen wages at the docks.
Officials responded to the Port Halvern strike by opening a relief fund for small shops.
Hauliers from Ostrava Bay have sent 60 lorries to carry cargo around the strike."""
    fields = {"title": "Port Halvern strike hits traders", "publisher": "Coast Ledger"}
    return Article(**fields | {"text": text} | changes)


def flood(dead, publisher, opening):
    text = f"""{opening}
At least {dead} people were killed in the flood in Veldmark, rescue officials said.
{publisher} will follow the clean-up along the river in the days ahead."""
    return Article(f"Veldmark flood: {publisher} reports", text, publisher)


def floods_that_disagree():
    return [
        flood(12, "Valley Post", "The river burst its banks overnight and swept through farmland."),
        flood(19, "Hill Courier", "Soldiers used boats to reach villages cut off by rising water."),
    ]
