"""Give chosen documents their place among the thread's sources."""

import hashlib
from collections.abc import Sequence

from news_agent.retrieval.documents import Document
from news_agent.workflows.steps.deps import Deps


async def numbered(
    deps: Deps, chosen: Sequence[Document], earlier: Sequence[Document] = ()
) -> list[Document]:
    """A document that was among the `earlier` ones keeps its id; the others get new ids."""
    ids = {identity(document): document.source.id for document in earlier}
    new = [identity(d) for d in chosen if not d.source.id and identity(d) not in ids]
    if new:
        first = await deps.job.thread.reserve_source_ids(len(new))
        ids |= {key: first + offset for offset, key in enumerate(new)}
    return [d if d.source.id else d.with_source(id=ids[identity(d)]) for d in chosen]


def identity(document: Document) -> str:
    return document.source.url or document.fingerprint


def fingerprinted(document: Document) -> Document:
    fingerprint = hashlib.sha256(document.text.encode()).hexdigest()[:16]
    return document.model_copy(update={"fingerprint": fingerprint})


def distinct(documents: Sequence[Document]) -> list[Document]:
    """One per identity: a page that was read wins over its snippet."""
    best: dict[str, Document] = {}
    for document in documents:
        kept = best.get(identity(document))
        if kept is None or (kept.source.read == "snippet" and document.source.read != "snippet"):
            best[identity(document)] = document
    return list(best.values())
