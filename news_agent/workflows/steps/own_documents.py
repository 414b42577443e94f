"""The user's own documents as sources. They are private: show them to no prompt that searches."""

import asyncio
from collections.abc import Sequence

from news_agent.contract.errors import WarningCode
from news_agent.retrieval.documents import Document
from news_agent.retrieval.selection import select_evidence, trim_long_page
from news_agent.text.wrapping import unwrapped
from news_agent.workflows.steps.deps import Deps


async def own_documents(deps: Deps, question: str, parts: Sequence[str] = ()) -> list[Document]:
    """Give the documents that the request names, and those of its thread that fit the question.

    A long one is cut to what the question and its `parts` need, as a long page is.
    """
    named, documents = deps.request.documents, await deps.uploads()
    for missing in sorted(set(named) - {document.source.document_id for document in documents}):
        message = f"The document {missing} has been deleted, so it was not used."
        deps.stream.warn(WarningCode.DOCUMENT_MISSING, message)

    def choose() -> list[Document]:
        whole = (d.model_copy(update={"text": unwrapped(d.text)}) for d in documents)
        cut = (trim_long_page(question, parts, document) for document in whole)
        return [
            d for d in cut if d.source.document_id in named or is_about(deps, question, parts, d)
        ]

    return await asyncio.to_thread(choose) if documents else []


def is_about(deps: Deps, question: str, parts: Sequence[str], document: Document) -> bool:
    """Tell whether a document would be chosen if a search had found it."""
    tokens = deps.evidence_tokens("basic")
    return bool(select_evidence(question, parts, [document], today=deps.today, tokens=tokens))
