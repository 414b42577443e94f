"""Set each quote among the words that surround it in its source."""

import re
from collections.abc import Mapping, Sequence

from news_agent.contract.answers import Claim
from news_agent.contract.review import QuoteInContext

_CONTEXT_CHARS = 400


def in_context(claims: Sequence[Claim], texts: Mapping[int, str]) -> list[QuoteInContext]:
    """List every quote of the claims. `texts` holds the passages of each source, by its id."""
    quotes = []
    for claim in claims:
        for evidence in claim.evidence:
            before, after = _around(evidence.quote, texts.get(evidence.source, ""))
            quoted = evidence.model_dump(include={"source", "quote", "against"})
            quotes.append(QuoteInContext(claim=claim.id, **quoted, before=before, after=after))
    return quotes


def _around(quote: str, text: str) -> tuple[str | None, str | None]:
    # A quote may run over a line break that it shows as a space.
    found = re.search(r"\s+".join(map(re.escape, quote.split())), text) if text else None
    if not found:
        return None, None
    before, after = text[: found.start()], text[found.end() :]
    if len(before) > _CONTEXT_CHARS:
        before = "…" + re.sub(r"^\S{1,30}(?=\s)", "", before[-_CONTEXT_CHARS:])
    if len(after) > _CONTEXT_CHARS:
        after = re.sub(r"(?<=\s)\S{1,30}$", "", after[:_CONTEXT_CHARS]) + "…"
    return before, after
