"""Set out the sources' own words, which need neither a model nor a check."""

from collections.abc import Iterable, Sequence

from news_agent.checking import CheckedText
from news_agent.no_model.extracts import Extract
from news_agent.retrieval.documents import Document
from news_agent.retrieval.listing import byline
from news_agent.text.phrases import phrase


def quoted(extracts: Iterable[Extract], evidence: Sequence[Document], language: str) -> CheckedText:
    """Make a bullet for each extract, with who published it and when."""
    sources = {document.source.id: document.source for document in evidence}
    parts: list[CheckedText | str] = []
    for extract in extracts:
        disputed = f"; {phrase('disputed', language)}" if extract.disputed else ""
        parts += [
            CheckedText.of_extracts([(extract.source_id, extract.text)], evidence, template="- {}"),
            f" ({byline(sources[extract.source_id], language)}{disputed})\n",
        ]
    return CheckedText.join(*parts)
