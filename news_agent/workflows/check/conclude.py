"""`conclude_node`: mark the text, add the report on its claims, and make the answer."""

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.checking.report import report
from news_agent.checking.segments import claim_span
from news_agent.contract.answers import Claim, Outcome
from news_agent.text.citations import cite
from news_agent.text.marks import mark, marks_of
from news_agent.text.phrases import phrase
from news_agent.workflows.check.state import CheckState
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import finish
from news_agent.workflows.steps.stream import NO_TEXT

NAME = "conclude_node"


async def conclude(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps, language = runtime.context, state.language
    parts: list[CheckedText | str] = []
    for at, sentence in enumerate(state.text.sentences):
        claim = state.claims.get(at)
        parts.append(sentence.before)
        parts.append(_marked(sentence.markdown, claim, language) if claim else sentence.markdown)
    text = CheckedText.join(*parts, state.text.after.rstrip())
    sources = [document.source for document in state.evidence]
    text = deps.stream.extend(NO_TEXT, text, report(text.claims, sources, language))
    outcome: Outcome = "partial" if state.incomplete else "answered"
    is_title_unread = state.text.title and 0 not in state.claims and not deps.models
    ending = await finish(
        deps,
        text,
        state.evidence,
        question=deps.request.query,
        additions=state.additions,
        mode="model" if deps.models else "extractive",
        outcome=outcome,
        language=language,
        notes=[phrase("title_unchecked", language)] if is_title_unread else [],
        heading="## {}",
        title=state.text.title or phrase("fact_check", language),
    )
    return {**ending, "private": ending["private"] or state.text.public_question is not None}


def _marked(markdown: str, claim: Claim, language: str) -> CheckedText:
    """Put the citations and marks after the sentence, so that none of its letters moves."""
    start, end = claim_span(markdown)
    placed = claim.model_copy(update={"text": markdown[start:end], "start": start, "end": end})
    added = [cite(claim.sources), *(mark(name, language) for name in marks_of(claim))]
    return CheckedText(body=" ".join(filter(None, [markdown, *added])), claims=[placed])
