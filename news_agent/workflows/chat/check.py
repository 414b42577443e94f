"""`check_node`: collect the verdicts, add our notes, and make the answer."""

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.contract.answers import Outcome
from news_agent.retrieval.documents import Document
from news_agent.retrieval.listing import headlines
from news_agent.text.citations import cite
from news_agent.text.phrases import phrase
from news_agent.workflows.chat.state import CLEARED, State, Writing
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import finish, tally
from news_agent.workflows.steps.stream import NO_TEXT
from news_agent.workflows.steps.timeline import timeline_of
from news_agent.workflows.steps.write import finish_checks

NAME = "check_node"


async def check(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    reply, evidence, decision = state.reply, state.evidence, state.decision
    assert reply is not None
    if reply.draft is None:
        checked = deps.stream.extend(reply.checked or NO_TEXT)
    else:
        checked = await finish_checks(deps, reply.draft, state.assignment(deps.request))
    if listed := headlines(evidence, decision.language):
        checked = deps.stream.extend(checked, "\n\n" if checked.body else "", listed)

    deps.stream.report(NAME, tally(checked))

    outcome = _outcome(state, reply, checked)
    cited = [document for document in evidence if document.source.id in checked.cited]
    notes = [*_widening_note(state, outcome), *_undated_note(state, cited)]
    if reply.cut_off:
        notes.append(phrase("cut_off", decision.language))
    ending = await finish(
        deps,
        checked,
        evidence,
        question=decision.question,
        additions=state.additions,
        mode=reply.mode,
        outcome=outcome,
        language=decision.language,
        notes=notes,
        suggestions=[] if outcome == "nothing_found" else state.suggestions,
        attach=decision.files if reply.files is None else (),
        files=reply.files,
        timeline=reply.timeline or timeline_of(checked),
    )
    return CLEARED | {
        **ending,
        "private": state.private or ending["private"],
        "remembered": decision.task != "app_prompt",
    }


def _outcome(state: State, reply: Writing, checked: CheckedText) -> Outcome:
    if reply.cut_off:
        return "partial"
    if reply.outcome != "answered" or state.research is None:
        return reply.outcome
    kinds = [claim.kind for claim in checked.claims]
    if not checked.left_out and set(kinds) <= {"caveat"} and (kinds or not checked.cited):
        return "nothing_found"  # The writer read the sources and said that they do not answer.
    if kinds[:1] == ["caveat"]:
        return "partial"  # It opens with its answer, which is that they answer only in part.
    all_left_out = bool(checked.left_out) and not checked.claims
    return "partial" if state.research.incomplete or all_left_out else "answered"


def _undated_note(state: State, cited: list[Document]) -> list[str]:
    research = state.research
    if research is None or research.window.start is None:
        return []
    named = [d for d in cited if d.source.url in research.named or d.source.document_id]
    found = (document.source for document in cited if document not in named)
    undated = cite([source.id for source in found if source.published is None])
    return [phrase("maybe_old", state.decision.language, sources=undated)] if undated else []


def _widening_note(state: State, outcome: Outcome) -> list[str]:
    research, language = state.research, state.decision.language
    if research is None or not research.widened or outcome == "nothing_found":
        return []
    if start := research.window.start:
        return [phrase("widened", language, since=f"{start:%Y-%m-%d}")]
    return [phrase("widened_fully", language)]
