"""Invented sources for the tests of checking."""

from datetime import UTC, datetime

from news_agent.contract.answers import Source
from news_agent.retrieval.documents import Document

THURSDAY = datetime(2022, 7, 14, 12, tzinfo=UTC)

PORT = (
    "The port of Velmar closed on Tuesday after a storm damaged two cranes. "
    "Twelve workers were killed and 40 were injured, the harbour authority said. "
    "Repairs will cost $1.2bn. Ferries to Ostrey are running normally."
)
BANK = "The Bank of Norland raised its interest rate to 3.5% in June. Inflation has slowed."


def document(text, source_id=1, **fields):
    source = {
        "id": source_id,
        "url": f"https://news.example/{source_id}",
        "title": "A report from the coast",
        "publisher": "Velmar Courier",
        "published": THURSDAY,
        "credibility": "medium",
        "read": "full",
        "story": f"story-{source_id}",
        "origin": "archive",
        "retrieved_at": THURSDAY,
    }
    return Document(source=Source(**source | fields), text=text)
