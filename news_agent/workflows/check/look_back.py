"""`look_back_node`: search for a refuted claim in its own words, to learn whether it once held."""

import asyncio

from langgraph.runtime import Runtime

from news_agent.no_model.drafts import shared_queries
from news_agent.workflows.check.evidence import add_evidence
from news_agent.workflows.check.search import look_for
from news_agent.workflows.check.state import CheckState
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.sources import distinct

NAME = "look_back_node"
_PAGES = 5


def searches_held_back(deps: Deps) -> int:
    """Count the searches that are saved for this step. A recheck knows what once held."""
    has_use = deps.models is not None and not deps.request.recheck_of
    return deps.settings.max_check_searches // 4 if has_use else 0


async def look_back(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    refuted = [at for at, claim in state.claims.items() if claim.verdict == "unsupported"]
    if not (refuted and deps.request.search and searches_held_back(deps)):
        return {}
    # The first searches left out the figures and names in doubt, and these put them back.
    worded = {
        at: (" ".join([*state.wordings[at][:1], state.text.sentences[at].plain]), "")
        for at in refuted
    }
    queries = shared_queries(worded, deps.settings.max_check_searches - state.searches)
    rounds = await asyncio.gather(
        *(look_for(deps, state, query, searches=1, pages=_PAGES) for query in queries)
    )
    if calls := [call for one in rounds for call in one.calls]:
        deps.stream.report(NAME, "\n".join(dict.fromkeys(calls)))
    found = distinct([document for one in rounds for document in one.documents])
    return await add_evidence(deps, state, found, refuted)
