"""`evidence_node`: choose each claim's passages, and number the sources that they come from."""

from collections.abc import Sequence
from functools import partial

from langgraph.runtime import Runtime

from news_agent.retrieval.claims import pages_of, places_for
from news_agent.retrieval.documents import Document
from news_agent.retrieval.passages import Page
from news_agent.workflows.check.state import CheckState
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.gather import counted
from news_agent.workflows.steps.own_documents import whole_documents
from news_agent.workflows.steps.plugins import run_plugins
from news_agent.workflows.steps.sources import identity, numbered
from news_common.threads import in_thread, map_in_thread

NAME = "evidence_node"


async def choose_evidence(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    # The user's documents are opened only here, so that no checkpoint holds them whole.
    found = [*state.found, *await whole_documents(deps)]
    update = await add_evidence(deps, state, found, list(state.wordings))
    evidence = update["evidence"]
    stories = len({document.source.story for document in evidence})
    deps.stream.report(NAME, f"{counted(len(evidence), 'source')}, {stories} of them independent.")
    return update | {"found": []}


async def add_evidence(
    deps: Deps, state: CheckState, found: Sequence[Document], sentences: Sequence[int]
) -> Update:
    """Add to the evidence what these sentences need of the documents that were found."""
    asked = deps.request.query
    found, additions = await run_plugins(deps, "after_gathering", asked, found, state.additions)
    pages = await in_thread(partial(pages_of, found, state.evidence))

    def choose(at: int) -> dict[Page, set[int]]:
        return places_for(state.text.sentences[at].plain, " ".join(state.wordings[at]), pages)

    chosen = await map_in_thread(choose, sentences)
    wanted: dict[Page, set[int]] = {}
    for places in chosen:
        for page, own in places.items():
            wanted.setdefault(page, set()).update(own)
    excerpts = [
        page.excerpt((page.passages[at].start, page.passages[at].end) for at in places)
        for page, places in wanted.items()
    ]
    excerpts, additions = await run_plugins(deps, "before_writer", asked, excerpts, additions)
    held = {identity(document): document for document in state.evidence}
    new = await numbered(deps, [one for one in excerpts if identity(one) not in held])
    deps.stream.announce(new)
    held |= {key: held[key].joined(one) for one in excerpts if (key := identity(one)) in held}
    held |= {identity(document): document for document in new}
    source_ids = dict(state.source_ids)
    for at, places in zip(sentences, chosen, strict=True):
        ids = [held[key].source.id for page in places if (key := identity(page.document)) in held]
        source_ids[at] = list(dict.fromkeys([*source_ids.get(at, ()), *ids]))
    return {"evidence": list(held.values()), "source_ids": source_ids, "additions": additions}
