"""The user's own documents as sources. They are private: show them to no prompt that searches."""

from collections.abc import Sequence

from news_agent.contract.errors import WarningCode
from news_agent.retrieval.documents import Document
from news_agent.retrieval.selection import select_evidence, trim_long_page
from news_agent.text.wrapping import unwrapped
from news_agent.workflows.steps.deps import Deps
from news_common.threads import map_in_thread


async def own_documents(deps: Deps, question: str, parts: Sequence[str] = ()) -> list[Document]:
    """Give the documents that the request names, and those of its thread that fit the question.

    A long one is cut to what the question and its `parts` need, as a long page is.
    """

    def cut(document: Document) -> Document | None:
        short = trim_long_page(question, parts, document)
        is_named = document.source.document_id in deps.request.documents
        return short if is_named or is_about(deps, question, parts, short) else None

    return list(filter(None, await map_in_thread(cut, await whole_documents(deps))))


async def whole_documents(deps: Deps) -> list[Document]:
    """Give all the documents of the request and its thread. Warn of one that has been deleted."""
    documents = await deps.uploads()
    for missing in sorted(set(deps.request.documents) - {d.source.document_id for d in documents}):
        message = f"The document {missing} has been deleted, so it was not used."
        deps.stream.warn(WarningCode.DOCUMENT_MISSING, message)
    if not documents:
        return []
    # Unwrapping moves no offset, so the pages stay where they are.
    return await map_in_thread(
        lambda document: document.model_copy(update={"text": unwrapped(document.text)}), documents
    )


def is_about(deps: Deps, question: str, parts: Sequence[str], document: Document) -> bool:
    """Tell whether a document would be chosen if a search had found it."""
    tokens = deps.evidence_tokens("basic")
    return bool(select_evidence(question, parts, [document], today=deps.today, tokens=tokens))
