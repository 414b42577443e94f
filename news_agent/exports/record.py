"""The record of a document's review: who signed it off, and whose verdicts replaced the checks'."""

from collections.abc import Iterator, Sequence

from news_agent.contract.answers import Claim, Verdict
from news_agent.contract.review import SignOff
from news_agent.exports.characters import printable
from news_agent.exports.document import (
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Line,
    Paragraph,
    Sentence,
    Span,
    line_of,
)
from news_agent.exports.labels import Labels
from news_agent.text.phrases import phrase


def status_of(sign_offs: Sequence[SignOff], labels: Labels) -> str:
    """Say that a document is a draft, or who has signed it off."""
    signed = dict.fromkeys(_signed(one, labels) for one in sign_offs)
    return "; ".join(signed) or labels.unsigned


def review_lines(document: Document, *, digests: bool = True) -> list[Line]:
    """Give a line for each sign-off and each override."""
    return [
        [*line, *line_of(f" SHA-256 {digest}")] if digests and digest else line
        for line, digest in _entries(document)
    ]


def review_section(document: Document) -> list[Block]:
    """Give the review under its heading, or nothing for a draft that nobody has ruled on."""
    # As code, a digest stays in one piece and can be copied.
    items: list[list[Block]] = [
        [Paragraph(line), Code(f"SHA-256 {digest}")] if digest else [Paragraph(line)]
        for line, digest in _entries(document)
    ]
    return [Heading(1, line_of(document.labels.review)), Bullets(items)] if items else []


def _entries(document: Document) -> Iterator[tuple[Line, str | None]]:
    for one in (one for run in document.runs for one in run.sign_offs):
        signed = Span(_signed(one, document.labels) + ".", bold=True)
        yield [Sentence([signed, Span(_noted(one.note))])], one.digest
    for claim in document.overridden:
        sentence = Span(f"“{claim.text}”", italic=True)
        yield [Sentence([sentence, Span(f" — {_ruling(claim, document)}")])], None


def _signed(one: SignOff, labels: Labels) -> str:
    return labels.signed.format(user=_named(one.user, labels), day=labels.day(one.at))


def _ruling(claim: Claim, document: Document) -> str:
    def word(verdict: Verdict) -> str:
        is_flag = verdict != "supported"
        return phrase(f"mark_{verdict}", document.language) if is_flag else labels.supported

    labels, review = document.labels, claim.review
    assert review is not None
    who, when = _named(review.user, labels), labels.day(review.at)
    ruled = labels.overrode.format(
        user=who, day=when, was=word(review.was), now=word(claim.verdict)
    )
    return ruled + _noted(review.note)


def _named(user: str | None, labels: Labels) -> str:
    return printable(user) if user else labels.erased_user


def _noted(note: str | None) -> str:
    return f" {printable(note).strip()}" if note else ""
