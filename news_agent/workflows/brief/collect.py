"""`evidence_node`: make one numbered body of evidence from what the researchers brought."""

from collections.abc import Sequence

from langgraph.runtime import Runtime

from news_agent.retrieval.copies import assign_stories
from news_agent.retrieval.documents import Document
from news_agent.retrieval.selection import trim_page
from news_agent.text.words import count_tokens
from news_agent.workflows.brief.state import BriefState, Inquiry
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.gather import counted, no_search
from news_agent.workflows.steps.plugins import run_plugins
from news_agent.workflows.steps.sources import identity, numbered

NAME = "evidence_node"


async def collect(state: BriefState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    arrivals = sorted(state.arrivals, key=lambda inquiry: state.pending.index(inquiry.question))
    if arrivals and not state.evidence and all(f.status == "failed" for f in arrivals):
        if state.run_id == deps.job.run.id:
            raise no_search(arrivals[0].failure)
        # A retry resumes here, and has to search again.
        return {"run_id": deps.job.run.id, "arrivals": None}

    # A revision leaves its predecessor's sources as they were stored.
    fixed = state.earlier.source_ids if state.earlier else []
    documents = _merged(state.evidence, [d for f in arrivals for d in f.documents], fixed)
    additions = state.additions
    for place in ("after_gathering", "before_writer"):
        documents, additions = await run_plugins(deps, place, state.topic, documents, additions)
    known = [document for document in documents if document.source.id]
    new = assign_stories([document for document in documents if not document.source.id], known)
    new = await numbered(deps, new)
    deps.stream.announce(new)
    evidence = _within(deps.settings.brief_context_tokens, state, [*known, *new])

    ids = {identity(document): document.source.id for document in evidence}
    findings = [_settled(inquiry, ids) for inquiry in arrivals]
    stories = len({document.source.story for document in evidence})
    deps.stream.report(NAME, f"{counted(len(evidence), 'source')}, {stories} of them independent.")
    return {
        "evidence": evidence,
        "findings": [*state.findings, *findings],
        "additions": additions,
        "arrivals": None,
        "pending": [],
        "short_of_budget": state.short_of_budget or any(f.cut_short for f in arrivals),
    }


def _merged(
    held: Sequence[Document], brought: Sequence[Document], fixed: Sequence[int]
) -> list[Document]:
    """One document for each page, with the passages that any sub-question wanted."""
    pages = {identity(document): document for document in held}
    for document in brought:
        page = pages.setdefault(identity(document), document)
        if page.source.id not in fixed:
            pages[identity(document)] = page.joined(document)
    return list(pages.values())


def _within(tokens: int, state: BriefState, documents: Sequence[Document]) -> list[Document]:
    sizes = [count_tokens(document.text) for document in documents]
    share = tokens / max(sum(sizes), 1)
    if share >= 1:
        return list(documents)
    return [
        trim_page(state.topic, state.plan, document, max(60, int(size * share)))
        for document, size in zip(documents, sizes, strict=True)
    ]


def _settled(inquiry: Inquiry, ids: dict[str, int]) -> Inquiry:
    source_ids = [ids[key] for key in map(identity, inquiry.documents) if key in ids]
    status = "empty" if inquiry.status == "found" and not source_ids else inquiry.status
    return inquiry.model_copy(update={"documents": [], "source_ids": source_ids, "status": status})
