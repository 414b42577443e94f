"""Describe sources for a reader: who published them and when, and what they say."""

from collections.abc import Sequence

from news_agent.contract.answers import Source
from news_agent.retrieval.documents import Document
from news_agent.text.markdown import escape_markdown, link
from news_agent.text.phrases import phrase
from news_agent.text.sentences import sentences_of
from news_agent.text.words import term_set
from news_common.text import one_line

_MOST_HEADLINES = 15


def byline(source: Source, language: str) -> str:
    if source.document_id:
        return phrase("own_document", language)
    day = f"{source.published:%Y-%m-%d}" if source.published else phrase("undated", language)
    return ", ".join(filter(None, (escape_markdown(source.publisher), day)))


def headlines(evidence: Sequence[Document], language: str) -> str:
    """List the linked headlines of each front or section page."""
    return "\n".join(
        f"{phrase('headlines', language)} "
        f"({escape_markdown(page.source.publisher)}) [{page.source.id}]:\n\n"
        + "".join(f"- {link(h.title, h.url)}\n" for h in page.headlines[:_MOST_HEADLINES])
        for page in evidence
        if page.headlines
    )


def gist(question: str, document: Document) -> str:
    """Find the sentence that shares most words with the question."""
    sentences = sentences_of(document.text[:1500]) or [""]
    asked = term_set(question)
    held = [len(asked & term_set(sentence)) for sentence in sentences]
    return one_line(escape_markdown(sentences[held.index(max(held))]), 240)
