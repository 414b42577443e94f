"""Change some sentences of a text, and leave every other character where it was."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from news_agent.checking import CheckedText
from news_agent.checking.composer import with_citations
from news_agent.checking.segments import claim_span, claim_text
from news_agent.contract.answers import Claim
from news_agent.text.citations import CITATION, cited_ids
from news_agent.text.marks import ANY_MARK, mark, marks_of, without_marks
from news_agent.text.sentences import split_sentences

_CITATION_OR_MARK = rf"(?:{CITATION.pattern}|{ANY_MARK.pattern})"
_STOPS = ".!?…。！？:;,"
_TAIL = re.compile(rf"(?:[ \t]*{_CITATION_OR_MARK}|[{_STOPS}])*")
_LEADING_CITATIONS = re.compile(rf"(?:{CITATION.pattern}[ \t]*)+$")
_SPACED_CITATIONS = re.compile(rf"([ \t]?)((?:{CITATION.pattern})+)")
# What is left of a line without its sentences: a marker or bars, a label, and a byline.
_EMPTY_LINE = re.compile(r"[\s|>#*+-]*(?:\d+[.)] *)?(?:(?<=\*\*)[^*]+:\*\* *)?(?:\(.*\) *)?")
_BYLINE = re.compile(r"^ \([^\n]*\)(?=\n|$)")
_ENDS_WITH_STOP = re.compile(rf"[{_STOPS}][\"'”’»)*_]*$")


@dataclass(frozen=True)
class Piece:
    """A claim with its citations, full stop and marks, or the text between two claims."""

    text: str
    claim: Claim | None = None
    """Its `start` and `end` count from the start of the piece."""
    is_stale: bool = False
    """Its verdict was given on other words or other sources."""


def cut(text: CheckedText) -> list[Piece]:
    """Cut a text into pieces. Plain ones, which may be empty, stand around each claim."""
    pieces, done, body = [], 0, text.body
    limits = [*(claim.start or 0 for claim in text.claims[1:]), len(body)]
    for claim, limit in zip(text.claims, limits, strict=False):
        first, last = start, end = claim.start or 0, claim.end or 0
        if body[done:start].endswith("“") and body.startswith("”", end):
            first, last = start - 1, end + 1
        if leading := _LEADING_CITATIONS.search(body, max(done, first - 100), first):
            first = leading.start()
        if tail := _TAIL.match(body, last, limit):
            last = tail.end()
        placed = claim.model_copy(update={"start": start - first, "end": end - first})
        pieces += [Piece(body[done:first]), Piece(body[first:last], placed)]
        done = last
    return [*pieces, Piece(body[done:])]


def joined(pieces: Sequence[Piece]) -> CheckedText:
    """Put pieces together, numbering their claims afresh."""
    return CheckedText.join(
        *(CheckedText(body=one.text, claims=[one.claim] if one.claim else []) for one in pieces)
    )


def rewrite(
    pieces: Sequence[Piece], number: int, text: str, *, before_stop: bool = True
) -> list[Piece]:
    """Put new words in place of a claim's. Each of their sentences becomes a claim.

    Citations that they inherit go before the full stop, as in an answer, or else after it.
    """
    at = _place_of(pieces, number)
    old, after = pieces[at], pieces[at + 1]
    assert old.claim is not None
    line = "".join(piece.text for piece in pieces[:at]).rpartition("\n")[2].lstrip()
    is_one_unit = line.startswith(("#", "|"))
    before_stop = before_stop and not is_one_unit
    stop = re.sub(rf"[^{_STOPS}]", "", old.text[old.claim.end :])
    if not _ENDS_WITH_STOP.search(CITATION.sub("", text).rstrip()):
        text += stop
    # The filler keeps the text from being read as a heading or a list item.
    spans = [(0, len(text) + 1)] if is_one_unit else split_sentences("\0" + text)
    starts = [0, *(start - 1 for start, _ in spans[1:])]
    new: list[Piece] = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        sentence = text[start:end].rstrip()
        gap = text[start + len(sentence) : end]
        if not cited_ids(sentence):
            sentence = with_citations(sentence, cited_ids(old.text), before_stop=before_stop)
        new += [replace(_with_text(old, sentence), is_stale=True), Piece(gap)]
    if not set(cited_ids(old.text)) & set(cited_ids("".join(one.text for one in new))):
        after = _without_byline(after)
    return [*pieces[:at], *new[:-1], after, *pieces[at + 2 :]]


def new_claim(text: str) -> Piece:
    """Make a piece of words that no earlier claim stood for, and that await their check."""
    unchecked = Claim(
        id=0,
        text=text,
        sources=[],
        verdict="unsure",
        evidence=[],
        independent_sources=0,
        reason="",
        checked_by="",
    )
    return _with_text(Piece(text, unchecked, is_stale=True), text)


def remove(pieces: Sequence[Piece], number: int) -> list[Piece]:
    """Take a claim out with one space beside it, or with its line if nothing else is on it."""
    at = _place_of(pieces, number)
    before, after = pieces[at - 1].text, pieces[at + 1].text
    above, opens, start_of_line = before.rpartition("\n")
    end_of_line, closes, below = after.partition("\n")
    is_first, is_last = at == 1, at == len(pieces) - 2
    is_alone = (opens or is_first) and (closes or is_last)
    if is_alone and _EMPTY_LINE.fullmatch(start_of_line + end_of_line):
        # What is set in under it and has no claim of its own, such as "Earlier: …", goes too.
        indent = len(start_of_line) - len(start_of_line.lstrip())
        end = r"(?:\n|\Z)" if is_last else r"\n"
        below = re.sub(rf"\A(?: {{{indent + 1},}}- .*{end})+", "", below)
        above, below = above + opens, closes + below
        head, tail = above.rstrip("\n"), below.lstrip("\n")
        gap = max(above[len(head) :], below[: len(below) - len(tail)], key=len)
        is_at_an_end = (is_first and not head) or (is_last and not tail)
        text = head + ("" if is_at_an_end else gap) + tail
    elif end_of_line.strip() or not (closes or is_last):
        text = before + after.lstrip(" \t")
    else:
        text = before.rstrip(" \t") + after
    return [*pieces[: at - 1], Piece(text), *pieces[at + 2 :]]


def without_sources(pieces: Sequence[Piece], dropped: Collection[int]) -> list[Piece]:
    """Take out the citations of these sources. The claims that leaned on one become stale."""

    def others(found: re.Match[str]) -> str:
        kept = CITATION.sub(lambda one: "" if int(one[1]) in dropped else one[0], found[2])
        return kept and found[1] + kept

    changed = list(pieces)
    for at, claim in enumerate(piece.claim for piece in pieces):
        piece = changed[at]
        text = _SPACED_CITATIONS.sub(others, piece.text)
        if claim is None:
            changed[at] = Piece(text)
        elif text != piece.text:
            changed[at] = replace(_with_text(piece, text.lstrip()), is_stale=True)
            if not cited_ids(text):
                changed[at + 1] = _without_byline(changed[at + 1])
        elif not piece.is_stale and not _sources_of(claim).isdisjoint(dropped):
            changed[at] = replace(piece, is_stale=True)
    return changed


def with_verdict(piece: Piece, claim: Claim | None, language: str) -> Piece:
    """Give a piece another verdict and the marks of that, or none if it asserts nothing."""
    assert piece.claim is not None
    end = piece.claim.end or 0
    text = piece.text[:end] + without_marks(piece.text[end:])
    if claim is None:
        return Piece(text)
    text += "".join(f" {mark(name, language)}" for name in marks_of(claim))
    place = piece.claim.model_dump(include={"id", "text", "start", "end"})
    return Piece(text, claim.model_copy(update=place))


def citing(piece: Piece, source_ids: Sequence[int], *, before_stop: bool) -> Piece:
    """Cite sources in a claim that cites none."""
    text = with_citations(without_marks(piece.text), source_ids, before_stop=before_stop)
    return _with_text(piece, text)


def _with_text(piece: Piece, text: str) -> Piece:
    assert piece.claim is not None
    start, end = claim_span(text)
    is_extract = piece.claim.quoted and text[start:end].startswith("“") and text[end - 1] == "”"
    start, end = start + is_extract, end - is_extract
    words = {"text": claim_text(text[start:end]), "start": start, "end": end}
    return replace(piece, text=text, claim=piece.claim.model_copy(update=words))


def _without_byline(after: Piece) -> Piece:
    """Drop the publisher and date that follow a claim, once it no longer cites that source."""
    return Piece(_BYLINE.sub("", after.text))


def _sources_of(claim: Claim) -> set[int]:
    corrected = claim.correction.sources if claim.correction else []
    return {*claim.sources, *(evidence.source for evidence in claim.evidence), *corrected}


def _place_of(pieces: Sequence[Piece], number: int) -> int:
    return next(at for at, one in enumerate(pieces) if one.claim and one.claim.id == number)
