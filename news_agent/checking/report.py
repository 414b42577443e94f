"""The last section of a check: each claim with its verdict, its quotes and any correction."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from news_agent.contract.answers import Claim, Evidence, Source
from news_agent.retrieval.listing import byline
from news_agent.text.citations import cite
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase

_CONTENT = re.compile(r".*(?:\n\n- .*(?:\n *- .*)*)?")
_QUOTES_OF_A_SIDE = 4
_WORST_FIRST = ("overtaken", "mark_unsupported", "mark_unsure", "supported", "mark_background")


def report(claims: Sequence[Claim], sources: Sequence[Source], language: str) -> str:
    """Write the section that follows the checked text, with what is wrong first."""
    if not claims:
        return f"{_heading(language)}{phrase('no_claims', language)}"
    by_id = {source.id: source for source in sources}
    ordered = sorted(claims, key=lambda claim: _WORST_FIRST.index(_standing(claim)))
    counts = Counter(_word(claim, language) for claim in ordered)
    lines = [" · ".join(f"{word}: {count}" for word, count in counts.items()), ""]
    reason = ""
    for claim in ordered:
        # With no judge, every claim has the same reason.
        lines += _entry(claim, by_id, language, with_reason=claim.reason != reason)
        reason = claim.reason
    return _heading(language) + "\n".join(lines)


def without_report(text: str, language: str) -> str:
    """Take the section out of a part of a check's body. The notes that follow it stay."""
    before, heading, after = text.rpartition(_heading(language))
    return before + _CONTENT.sub("", after, count=1) if heading else text


def _heading(language: str) -> str:
    return f"\n\n## {phrase('verdicts', language)}\n\n"


def _standing(claim: Claim) -> str:
    if not claim.is_checked:
        return "mark_background"
    if claim.verdict == "supported":
        return "supported"
    return "overtaken" if claim.overtaken else f"mark_{claim.verdict}"


def _word(claim: Claim, language: str) -> str:
    word = phrase(_standing(claim), language).capitalize()
    return f"{word} ({phrase('mark_ruled', language)})" if claim.review else word


def _entry(
    claim: Claim, sources: Mapping[int, Source], language: str, *, with_reason: bool
) -> Iterator[str]:
    yield f"- **{_word(claim, language)}:** {claim.text}"
    # The check's grounds for its own verdict are none for a person's other one.
    is_overturned = claim.review is not None and claim.review.was != claim.verdict
    if claim.verdict == "supported" and not is_overturned:
        yield f"  - {phrase('independent_sources', language, count=claim.independent_sources)}"
    elif with_reason and not is_overturned:
        yield f"  - {claim.reason}"
    for against in (True,) if is_overturned else (True, False):
        side = [one for one in claim.evidence if one.against == against and one.source in sources]
        for evidence in side[:_QUOTES_OF_A_SIDE]:
            yield f"  - {_quoted(evidence, sources[evidence.source], language)}"
    if (correction := claim.correction) and claim.is_flagged:
        label = phrase("correction", language)
        yield f"  - **{label}:** {correction.text} {cite(correction.sources)}"


def _quoted(evidence: Evidence, source: Source, language: str) -> str:
    credit = byline(source, language)
    if evidence.page:
        credit += f", {phrase('page', language, number=evidence.page)}"
    if evidence.against:
        credit += f"; {phrase('against', language)}"
    return f"“{escape_markdown(evidence.quote)}” ({credit}) {cite([source.id])}"
