"""Read the dated list that a writer gives when it is asked for a timeline."""

import re
from collections.abc import Iterable

from news_agent.checking import CheckedText
from news_agent.contract.answers import Claim, TimelineEntry, Verdict
from news_agent.text.citations import cited_ids, without_citations
from news_agent.text.marks import without_marks

TIMELINE_RULE = """\
- Give a timeline, where one is asked for, as a list with the oldest first and each line like \
`- **2024-03-05**: What happened [3].` The date is the event's, not the article's; write 2024-03 \
if only the month is known."""

_DATE = r"(?P<date>\d{4}(?:-[01]\d(?:-[0-3]\d)?)?)"
_LINE = re.compile(
    rf"^ *(?:[-*]|\d+\.) +\**{_DATE}\**(?: ?:\**| [–—-]) +(?P<text>.+)$", re.MULTILINE
)
_WEAKEST_FIRST: tuple[Verdict, ...] = ("unsupported", "unsure", "supported")


def timeline_of(checked: CheckedText) -> list[TimelineEntry] | None:
    """Return the dated lines of a text, oldest first, or None if it has fewer than two."""
    entries = []
    for line in _LINE.finditer(checked.body):
        start, end = line.span("text")
        claims = [c for c in checked.claims if (c.start or 0) < end and (c.end or 0) > start]
        if claims:
            entries.append(
                TimelineEntry(
                    date=line["date"],
                    text=without_citations(without_marks(line["text"])),
                    sources=cited_ids(line["text"]),
                    verdict=weakest_verdict(claims),
                )
            )
    return sorted(entries, key=lambda entry: entry.date) if len(entries) > 1 else None


def weakest_verdict(claims: Iterable[Claim]) -> Verdict:
    return min((claim.verdict for claim in claims), key=_WEAKEST_FIRST.index)
