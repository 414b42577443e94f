"""A document as rows, for Excel and CSV."""

import re
from dataclasses import dataclass
from datetime import date

from news_agent.contract.answers import Evidence
from news_agent.exports.characters import printable
from news_agent.exports.document import (
    Cite,
    Document,
    Heading,
    Mark,
    backing_of,
    cited_in,
    claims_in,
    parts_of,
    plain,
    sentences_in,
    wording,
)
from news_agent.exports.outline import topics_of
from news_agent.exports.parsing import without_markup
from news_agent.exports.record import review_lines
from news_agent.text.marks import standing

_ISO_DAY = re.compile(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}")


@dataclass(frozen=True)
class Link:
    url: str

    def __str__(self) -> str:
        return self.url


Cell = str | int | date | Link | None


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    rows: list[list[Cell]]


def claims_sheet(document: Document) -> Sheet:
    """A row for each claim and source. Without claims, the text itself, so no file is empty."""
    topics = topics_of(document)
    places: dict[int, str] = {}
    for topic in topics:
        for claim in claims_in(sentences_in([*topic.path[-1:], *topic.blocks])):
            places[claim.id] = _place(topic.path)
    header = ["No.", "Claim", "Verdict", "Quote", "Source", "Publisher", "Published", "Headline"]
    header += ["URL", "Independent sources", "Reason", "Checked by", "Section"]
    header += ["Kind", "Quote is against", "Page", "Overtaken", "Correction"]
    rows: list[list[Cell]] = [
        [
            *(claim.id, claim.text, standing(claim), *_backing(document, evidence)),
            *(claim.independent_sources, claim.reason, claim.checked_by, places.get(claim.id)),
            *(claim.kind, "yes" if evidence and evidence.against else None),
            *(evidence.page if evidence else None, "yes" if claim.overtaken else None),
            without_markup(claim.correction.text) if claim.correction else None,
        ]
        for claim in document.claims
        for evidence in backing_of(claim) or (None,)
    ]
    rows = rows or [
        [
            *(None, plain(line), "not checked", *[None] * 7),
            *(topic.note, None, _place(topic.path), *[None] * 5),
        ]
        for topic in topics
        for line in topic.lines
    ]
    reviews = {claim.id: claim.review for claim in document.claims if claim.review}
    header += ["Overridden by", "Machine's verdict", "Reviewer's note", "Document"]
    label = f"{document.labels.check} · " if document.kind == "check" else ""
    for row in rows:
        review = reviews.get(row[0]) if isinstance(row[0], int) else None
        note = printable(review.note or "") if review else None
        row += [printable(review.user or ""), review.was, note] if review else [None] * 3
        row.append(label + document.imprint)
    return Sheet("Claims", header, rows)


def about_sheet(document: Document) -> Sheet:
    """Say what the workbook is and whose, with its sign-offs and overrides."""
    rows: list[list[Cell]] = [["Title", document.title], ["Status", document.status]]
    names = {"Author": document.author, "Organisation": document.organisation}
    rows += [[label, name] for label, name in names.items() if name]
    rows += [["Review", plain(line)] for line in review_lines(document)]
    return Sheet("About", ["Field", "Value"], rows)


def sources_sheet(document: Document) -> Sheet:
    header = ["Source", "Headline", "Publisher", "Published", "Credibility", "Read", "Claims"]
    rows: list[list[Cell]] = [
        [
            *(number, source.title, source.publisher),
            source.published.date() if source.published else None,
            *(source.credibility, source.read),
            sum(number in claim.sources for claim in document.claims),
            Link(source.url) if source.url else None,
            source.retrieved_at.date(),
        ]
        for number, source in document.sources.items()
    ]
    return Sheet("Sources", [*header, "URL", "Retrieved"], rows)


def table_sheets(document: Document) -> list[Sheet]:
    """Citations and marks get columns of their own, so that a figure can be a number."""
    sheets = []
    for topic in topics_of(document):
        for table in topic.tables:
            rows: list[list[Cell]] = []
            for row in table.rows:
                sentences = [sentence for cell in row for sentence in cell]
                marks = {part.text for part in parts_of(sentences) if isinstance(part, Mark)}
                cited = "".join(Cite(number).text for number in cited_in(sentences))
                rows.append(
                    [*(_typed(wording(cell)) for cell in row), cited, " ".join(sorted(marks))]
                )
            header = [*map(plain, table.header), "Sources", "Marks"]
            sheets.append(Sheet(topic.name or "Table", header, rows))
    return sheets


def _backing(document: Document, evidence: Evidence | None) -> list[Cell]:
    if evidence is None:
        return [None] * 6
    source = document.sources[evidence.source]
    published = source.published.date() if source.published else None
    link = Link(source.url) if source.url else None
    return [
        evidence.quote or None,
        evidence.source,
        source.publisher,
        published,
        source.title,
        link,
    ]


def _place(path: list[Heading]) -> str:
    return " › ".join(plain(heading.line) for heading in path)


def _typed(text: str) -> Cell:
    try:
        return date.fromisoformat(text) if _ISO_DAY.fullmatch(text) else text
    except ValueError:
        return text
