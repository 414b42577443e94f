"""Fictional reports for the tests of evidence."""

from datetime import UTC, date, datetime, time, timedelta

from news_agent.contract.answers import Source
from news_agent.retrieval.documents import Document

TODAY = date(2031, 5, 14)

WIRE = """\
A storm closed the port of Velmora on Tuesday, stranding ferries and halting grain exports.

Gusts tore the roof from the customs hall shortly before dawn and toppled two cranes. \
Engineers expect repairs to the northern quay to last until autumn.

"We have never seen the sea come over the wall like that in all our years," the harbour master said.

Shipping firms have diverted their vessels to Drenn, where berths are already scarce. \
Insurers began counting the damage to warehouses along the waterfront."""
BUDGET = """\
The council of Ostrel approved its budget on Monday after a long debate.

Libraries will open on Sundays, and the tram line will reach the university."""


def report(number, text, *, title="", age=0, **source):
    """`age` is in days; None for an undated report."""
    noon = datetime.combine(TODAY, time(12), UTC)
    fields = {
        "id": number,
        "url": f"https://paper{number}.example/story",
        "title": title,
        "publisher": f"Paper {number}",
        "published": None if age is None else noon - timedelta(days=age),
        "credibility": "medium",
        "read": "full",
        "story": "",
        "origin": "test",
        "retrieved_at": noon,
    }
    return Document(source=Source(**fields | source), text=text)


def filler(sentences):
    return "\n\n".join(
        f"Allotment {n} grew marrow{n} and turnip{n} beside the lane." for n in range(sentences)
    )
