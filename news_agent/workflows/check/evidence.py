"""`evidence_node`: choose each claim's passages, and number the sources that they come from."""

from functools import partial

from langgraph.runtime import Runtime

from news_agent.retrieval.claims import pages_of, places_for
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
    asked = deps.request.query
    # The user's documents are opened only here, so that no checkpoint holds them whole.
    found = [*state.found, *await whole_documents(deps)]
    found, additions = await run_plugins(deps, "after_gathering", asked, found, state.additions)
    pages = await in_thread(partial(pages_of, found))

    def choose(at: int) -> dict[Page, set[int]]:
        return places_for(state.text.sentences[at].plain, " ".join(state.wordings[at]), pages)

    chosen = await map_in_thread(choose, list(state.wordings))
    wanted: dict[Page, set[int]] = {}
    for places in chosen:
        for page, own in places.items():
            wanted.setdefault(page, set()).update(own)
    excerpts = [
        page.excerpt((page.passages[at].start, page.passages[at].end) for at in places)
        for page, places in wanted.items()
    ]
    excerpts, additions = await run_plugins(deps, "before_writer", asked, excerpts, additions)
    evidence = await numbered(deps, excerpts)
    deps.stream.announce(evidence)
    stories = len({document.source.story for document in evidence})
    deps.stream.report(NAME, f"{counted(len(evidence), 'source')}, {stories} of them independent.")
    ids = {identity(document): document.source.id for document in evidence}
    source_ids = {
        at: [ids[key] for page in places if (key := identity(page.document)) in ids]
        for at, places in zip(state.wordings, chosen, strict=True)
    }
    return {"found": [], "evidence": evidence, "source_ids": source_ids, "additions": additions}
