"""`tools_node`: run the searches and read the pages."""

from langgraph.runtime import Runtime

from news_agent.workflows.chat.state import State
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.gather import counted, gather
from news_agent.workflows.steps.own_documents import own_documents
from news_agent.workflows.steps.sources import distinct

NAME = "tools_node"


async def use_tools(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    research = state.research
    assert research is not None
    gathered = await gather(
        deps.excluding(state.decision.exclude_domains),
        state.decision.question,
        research.window,
        queries=research.queries,
        urls=() if research.rounds else state.decision.urls,
        known=state.found,
        language=state.decision.search_language,
        general=state.decision.background,
        most_searches=state.searches_left,
    )
    decision = state.decision
    wordings = [*decision.parts, *decision.queries]
    own = [] if research.rounds else await own_documents(deps, decision.question, wordings)
    calls = [*gathered.calls, *[f"Opened {counted(len(own), 'document')} of yours."] * bool(own)]
    deps.stream.report(NAME, "\n".join(calls) or "There was nothing to search for.")
    found = distinct([*state.found, *gathered.documents, *own])
    if not (state.evidence or any(document.source.document_id for document in found)):
        gathered.raise_if_all_failed()
    progress = {
        "rounds": research.rounds + 1,
        "searches": research.searches + gathered.searches,
        "queries": [],
        "asked": list(dict.fromkeys([*research.asked, *research.queries])),
        "named": [*research.named, *gathered.named],
        "incomplete": research.incomplete or bool(gathered.failures),
    }
    return {
        "found": found,
        "research": research.model_copy(update=progress),
    }
