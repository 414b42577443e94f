"""Find the quoted sentences that their pages have since changed or withdrawn."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from news_agent.checking import CheckedText
from news_agent.contract.answers import ChangeKind
from news_agent.no_model.changes import relation
from news_agent.retrieval.documents import Document
from news_agent.retrieval.prose import paragraphs_of
from news_agent.text.citations import cite
from news_agent.text.phrases import phrase
from news_agent.text.words import words
from news_agent.workflows.steps.story import Entry
from news_agent.workflows.watch.known import Known, published_at

_LIKENESS_OF_A_REWRITE = 0.5


def lost_quotes(page: Document, known: Known) -> list[Entry]:
    """List the entries that quote this page, and whose words it no longer has."""
    text = f" {' '.join(words(page.text))} "
    return [
        entry
        for entry in known.current
        if entry.source and entry.source.url == page.source.url and entry.source.read == "full"
        if f" {' '.join(words(entry.quote))} " not in text
    ]


def add_corrections(page: Document, known: Known, language: str) -> list[str]:
    """Add a change for each lost quote, and return the sentences that took their places."""
    quoted = {entry.quote for entry in known.current}
    sentences = [one for paragraph in paragraphs_of(page) for one in paragraph if one not in quoted]
    rewrites = []
    for earlier in lost_quotes(page, known):
        rewrite = _rewrite_of(earlier.quote, sentences)
        withdrawal = CheckedText.join(f"{phrase('withdrawn', language)} {cite([page.source.id])}")
        entry = Entry(
            quote=rewrite or "",
            wording=None if rewrite else withdrawal,
            source=page.source,
            published=published_at(page),
            happened_on=earlier.happened_on,
            topic=earlier.topic,
            page_changed=True,
        )
        known.add(entry, _kind(known, earlier, page, rewrite), earlier)
        if rewrite:
            sentences.remove(rewrite)
            rewrites.append(rewrite)
    return rewrites


def _rewrite_of(quote: str, sentences: Sequence[str]) -> str | None:
    before = words(quote)
    likeness = {one: SequenceMatcher(None, before, words(one)).ratio() for one in sentences}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= _LIKENESS_OF_A_REWRITE else None


def _kind(known: Known, earlier: Entry, page: Document, rewrite: str | None) -> ChangeKind:
    """A count that has risen in the same sentence has moved on. Any other edit is a correction."""
    old = known.statement(earlier.quote, earlier.published, earlier.topic)
    new = known.statement(rewrite or "", page.source.retrieved_at, earlier.topic)
    has_risen = all(a.value >= b.value for a, b in zip(new.amounts, old.amounts, strict=False))
    return "updated" if has_risen and relation(new, old) == "updates" else "corrected"
