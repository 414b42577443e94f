"""The one document model. Every string in it is plain text, which a format must keep plain."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, assert_never

from news_agent.contract.answers import MARKS, Claim, Source, Verdict
from news_agent.contract.records import Run
from news_agent.exports.labels import Labels


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str | None = None


@dataclass(frozen=True)
class Cite:
    source: int

    @property
    def text(self) -> str:
        return f"[{self.source}]"


@dataclass(frozen=True)
class Mark:
    verdict: Verdict

    @property
    def text(self) -> str:
        return MARKS[self.verdict]


Inline = Span | Cite | Mark


@dataclass(frozen=True)
class Sentence:
    """A claim with its citations and its mark, or the text between two claims."""

    parts: Sequence[Inline]
    claim: Claim | None = None


Line = Sequence[Sentence]


@dataclass(frozen=True)
class Heading:
    level: int
    line: Line
    is_question: bool = False
    """Opens a turn of a conversation."""


@dataclass(frozen=True)
class Paragraph:
    line: Line


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Sequence["Block"]]
    first_number: int | None = None


@dataclass(frozen=True)
class Quote:
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Table:
    header: Sequence[Line]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Note:
    """Our own remark about the text, such as that a draft was never checked."""

    text: str


Block = Heading | Paragraph | Bullets | Quote | Table | Code | Note


@dataclass(frozen=True)
class Document:
    title: str
    kind: Literal["answer", "brief", "conversation"]
    question: str | None
    """The subtitle: what was asked, when the title does not say it all."""
    date: datetime
    version: int | None
    labels: Labels
    language: str
    blocks: Sequence[Block]
    claims: Sequence[Claim]
    """Numbered from 1 through the whole document."""
    sources: dict[int, Source]
    """Their `url` is an http(s) address or None."""
    runs: Sequence[Run]
    remarks: Sequence[str] = ()
    """On how it was shaped."""

    @property
    def kicker(self) -> str:
        kind: str = getattr(self.labels, self.kind)
        is_revised = self.version is not None and self.version > 1
        return f"{kind} · {self.labels.version.format(self.version)}" if is_revised else kind

    @property
    def dateline(self) -> str:
        """The date, and how the checks went."""
        supported = sum(claim.verdict == "supported" for claim in self.claims)
        tally = self.labels.tally.format(supported, len(self.claims))
        is_extracts = all(
            run.answer.mode == "extractive" for run in self.runs if run.answer and run.answer.claims
        )
        checks = self.labels.extracts if is_extracts else tally
        pieces = [self.labels.day(self.date)]
        if as_of := max((run.as_of for run in self.runs if run.as_of), default=None):
            pieces.append(self.labels.as_of.format(self.labels.day(as_of)))
        answer = self.runs[-1].answer if self.kind != "conversation" else None
        if answer and answer.outcome == "partial":
            pieces.append(self.labels.partial)
        return " · ".join([*pieces, checks] if self.claims else pieces)

    @property
    def legend(self) -> list[str]:
        """What the marks that occur here mean, then the remarks."""
        meanings = {"unsupported": self.labels.unsupported, "unsure": self.labels.unsure}
        verdicts = {claim.verdict for claim in self.claims}
        marks = [f"{mark} {meanings[key]}" for key, mark in MARKS.items() if key in verdicts]
        return [*marks, *self.remarks]

    def legend_for(self, sentences: Iterable[Sentence]) -> list[str]:
        marks = tuple(part.text for part in parts_of(sentences) if isinstance(part, Mark))
        return [line for line in self.legend if line.startswith(marks)]

    def byline(self, source: Source) -> str:
        return f"{source.publisher}, {self.labels.day(source.published)}"

    def details(self, source: Source) -> str:
        credibility: str = getattr(self.labels, source.credibility)
        facts = [source.publisher, self.labels.day(source.published), credibility]
        return " · ".join(facts if source.read == "full" else [*facts, self.labels.read_in_part])


def parts_of(line: Iterable[Sentence]) -> list[Inline]:
    return [part for sentence in line for part in sentence.parts]


def plain(line: Iterable[Sentence]) -> str:
    """The words, with their citations and marks."""
    return "".join(part.text for part in parts_of(line)).strip()


def wording(line: Iterable[Sentence]) -> str:
    """The words alone. Whoever shows them must show the marks too."""
    return " ".join("".join(p.text for p in parts_of(line) if isinstance(p, Span)).split())


def is_lead_in(line: Line) -> bool:
    """It introduces what follows, so no page may end with it."""
    return plain(line).endswith((":", "："))


def line_of(text: str) -> Line:
    return [Sentence([Span(text)])]


def mark_of(claim: Claim) -> list[Inline]:
    """What follows a claim's own text where it is shown apart from the answer."""
    return [Span(" "), Mark(claim.verdict)] if claim.verdict in MARKS else []


def clipped(line: Line, limit: int) -> Line:
    """At most `limit` characters of the words, with every citation and mark."""
    sentences = []
    for sentence in line:
        parts: list[Inline] = []
        for part in sentence.parts:
            if not isinstance(part, Span):
                parts.append(part)
                continue
            if len(part.text) <= limit:
                parts.append(part)
            elif limit < 0:
                parts.append(Span(" "))
            else:
                cut = part.text[:limit]
                whole_words = cut.rpartition(" ")[0] if " " in cut[-20:] else cut
                parts.append(replace(part, text=whole_words + "… "))
            limit -= len(part.text)
        sentences.append(replace(sentence, parts=parts))
    return sentences


def leaves(blocks: Iterable[Block]) -> Iterator[Heading | Paragraph | Table | Code | Note]:
    for block in blocks:
        match block:
            case Bullets():
                for item in block.items:
                    yield from leaves(item)
            case Quote():
                yield from leaves(block.blocks)
            case _:
                yield block


def sentences_in(blocks: Iterable[Block]) -> Iterator[Sentence]:
    for leaf in leaves(blocks):
        match leaf:
            case Heading() | Paragraph():
                yield from leaf.line
            case Table():
                for row in (leaf.header, *leaf.rows):
                    for cell in row:
                        yield from cell
            case Code() | Note():
                yield from line_of(leaf.text)
            case _:
                assert_never(leaf)


def claims_in(sentences: Iterable[Sentence]) -> list[Claim]:
    """Each once: the cells of a table row may share a claim."""
    return list({each.claim.id: each.claim for each in sentences if each.claim}.values())


def cited_in(sentences: Iterable[Sentence]) -> list[int]:
    return sorted({part.source for part in parts_of(sentences) if isinstance(part, Cite)})


def backing_of(claim: Claim) -> list[tuple[int, str | None]]:
    """Each source with its quote, then the cited sources that gave none."""
    quotes = [(each.source, each.quote) for each in claim.evidence]
    return [*quotes, *((number, None) for number in claim.sources if number not in dict(quotes))]
