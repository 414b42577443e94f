"""The one document model. Every string in it is plain text, which a format must keep plain."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, assert_never

from news_agent.contract.answers import Claim, Evidence, Source
from news_agent.contract.records import Run
from news_agent.exports.labels import Labels
from news_agent.exports.logos import Logo
from news_agent.text.marks import MarkName, mark, marks_of
from news_agent.text.phrases import phrase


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
    name: MarkName
    language: str

    @property
    def text(self) -> str:
        return mark(self.name, self.language)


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
    kind: Literal["answer", "brief", "check", "conversation"]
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
    status: str
    """That it is a draft, or who signed it off."""
    overridden: Sequence[Claim]
    """The claims with a person's verdict, even those that a shortened document leaves out."""
    author: str = ""
    organisation: str = ""
    logo: Logo | None = None
    closing_notes: Sequence[str] = ()
    """On how it was shaped."""

    @property
    def kicker(self) -> str:
        kind: str = getattr(self.labels, self.kind)
        is_revised = self.version is not None and self.version > 1
        return f"{kind} · {self.labels.version.format(self.version)}" if is_revised else kind

    @property
    def imprint(self) -> str:
        """Whose it is, and whether it has been signed off."""
        return " · ".join(filter(None, (self.author, self.organisation, self.status)))

    @property
    def dateline(self) -> str:
        """The date, and how the checks went."""
        is_extracts = all(claim.quoted for claim in self.claims) or all(
            # A draft and an edit are in a person's own words, even with no model.
            run.answer.mode == "extractive" and run.kind != "check" and not run.edited
            for run in self.runs
            if run.answer and run.answer.claims
        )
        checks = self.labels.extracts if is_extracts else self._tally()
        pieces = [self.labels.day(self.date)]
        if as_of := max((run.as_of for run in self.runs if run.as_of), default=None):
            pieces.append(self.labels.as_of.format(self.labels.day(as_of)))
        answer = self.runs[-1].answer if self.kind != "conversation" else None
        if answer and answer.outcome == "partial":
            pieces.append(self.labels.partial)
        return " · ".join([*pieces, checks] if self.claims and checks else pieces)

    def _tally(self) -> str:
        """Count the check's verdicts, and apart from them a person's rulings and the extracts."""
        labels, unruled = self.labels, [claim for claim in self.claims if not claim.review]
        checked = [claim for claim in unruled if claim.is_checked]
        supported = sum(not claim.is_flagged for claim in checked)
        others = {
            labels.extracts: sum(claim.quoted for claim in unruled),
            labels.ruled: len(self.claims) - len(unruled),
        }
        counts = [labels.tally.format(supported, len(checked))] if checked else []
        counts += [f"{name[:1].upper()}{name[1:]}: {n}" for name, n in others.items() if n]
        return " · ".join(counts)

    @property
    def legend(self) -> list[str]:
        """What the marks that occur here mean, then the closing notes."""
        lines, text = self.legend_for(sentences_in(self.blocks)), wording(sentences_in(self.blocks))
        return [*(line for line in lines if line not in text), *self.closing_notes]

    def legend_for(self, sentences: Iterable[Sentence]) -> list[str]:
        meanings: dict[MarkName, str] = {
            "unsupported": self.labels.unsupported,
            "unsure": self.labels.unsure,
            "analysis": phrase("analysis_legend", self.language),
        }
        names = {name for claim in claims_in(sentences) for name in marks_of(claim, apart=True)}
        lines = [f"{mark(n, self.language)} {text}" for n, text in meanings.items() if n in names]
        return lines + [phrase("background_note", self.language)] * ("background" in names)

    def marks(self, claim: Claim) -> list[Inline]:
        """Give what follows a claim's own text where it is shown apart from the answer."""
        marks = (Mark(name, self.language) for name in marks_of(claim, apart=True))
        return [part for one in marks for part in (Span(" "), one)]

    def credit(self, evidence: Evidence) -> str:
        """Say who published a quote and when, and whether it speaks against its claim."""
        byline = self.byline(self.sources[evidence.source])
        if evidence.page:
            byline += f", {phrase('page', self.language, number=evidence.page)}"
        return f"{byline}; {phrase('against', self.language)}" if evidence.against else byline

    def byline(self, source: Source) -> str:
        if source.document_id:
            return source.publisher
        return f"{source.publisher}, {self.labels.day(source.published)}"

    def details(self, source: Source) -> str:
        if source.document_id:
            quotes = (one for claim in self.claims for one in claim.evidence)
            pages = sorted({one.page for one in quotes if one.source == source.id and one.page})
            listed = phrase("page", self.language, number=", ".join(map(str, pages)))
            return f"{source.publisher} · {listed}" if pages else source.publisher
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


def backing_of(claim: Claim) -> list[Evidence]:
    """List a claim's quotes, then an empty one for each cited source that gave none."""
    quoted = {each.source for each in claim.evidence}
    unquoted = (number for number in claim.sources if number not in quoted)
    return [*claim.evidence, *(Evidence(source=number, quote="") for number in unquoted)]
