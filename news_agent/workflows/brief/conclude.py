"""`conclude_node`: complete the usual sections, add our notes, and make the answer."""

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.contract.answers import Outcome
from news_agent.contract.errors import WarningCode
from news_agent.no_model.suggestions import suggest_questions
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.workflows.brief import cache, digest
from news_agent.workflows.brief.sections import (
    add_to_section,
    bullets,
    section_start,
    title_of,
    with_opening,
)
from news_agent.workflows.brief.state import BriefState, Earlier
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import finish
from news_agent.workflows.steps.stream import NO_TEXT
from news_common.text import one_line

NAME = "conclude_node"


async def conclude(state: BriefState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    language, evidence = state.language, state.evidence
    steering = await deps.job.steering.close()
    gaps, notes = _gaps(state, steering), _notes(state, deps)
    unfollowed = digest.unfollowed(state, steering) if state.mode != "model" else []
    for note in unfollowed:
        deps.stream.warn(WarningCode.INSTRUCTION_NOT_FOLLOWED, note)
    notes += unfollowed
    if state.checked is None:
        text = _with_gaps(CheckedText.join(phrase("nothing_found", language)), gaps, language)
    elif state.own_shape and state.mode == "model":
        text, notes = state.checked, [*gaps, *notes]
    else:
        text = _with_gaps(_with_usual_sections(state, state.checked), gaps, language)
    text = deps.stream.send(state.checked or NO_TEXT, text)

    incomplete = (
        bool(gaps or unfollowed) or state.cut_off or state.short_of_budget or not text.claims
    )
    outcome: Outcome = "partial" if incomplete else "answered"
    revision_note = _what_changed(state.earlier, text, language) if state.earlier else None
    if revision_note:
        deps.stream.report(NAME, revision_note)
    public = [document for document in evidence if not document.private]
    suggestions = state.suggestions
    if public and not suggestions:
        suggestions = suggest_questions(state.topic, public, language)[:3]
    ending = await finish(
        deps,
        text,
        evidence,
        question=state.topic,
        additions=state.additions,
        mode=state.mode,
        outcome=outcome if state.checked else "nothing_found",
        language=language,
        notes=notes,
        heading="**{}**" if state.own_shape else "## {}",
        attach=state.files,
        suggestions=suggestions,
        title=(title_of(text.body) if state.mode == "model" else None) or state.topic,
        version=state.earlier.version + 1 if state.earlier else 1,
        revision_note=revision_note,
    )
    degraded = deps.models is not None and state.mode != "model"
    is_ones_own = steering or state.earlier or state.files or not state.reusable
    if ending["answer"].outcome == "answered" and not (degraded or is_ones_own):
        await cache.keep(deps, ending["answer"], evidence, state.days(deps.today))
    return {**ending, "checked": None}


def _with_usual_sections(state: BriefState, text: CheckedText) -> CheckedText:
    language = state.language
    text = with_opening(text, state.topic, language)
    if section_start(text.body, "disagreements", language) is not None:
        return text
    content = phrase("not_compared", language)
    return add_to_section(text, "disagreements", language, content, before="knowledge_gaps")


def _gaps(state: BriefState, steering: list[str]) -> list[str]:
    """Give a line for each sub-question that failed or found nothing, in any version."""
    unquoted = digest.unquoted(state, steering) if state.mode != "model" and state.checked else None
    lines = list(state.earlier.gaps) if state.earlier else []
    for inquiry in state.findings:
        if inquiry.status == "failed" or (unquoted is None and inquiry.status == "empty"):
            gap = f"gap_{inquiry.status}"
        elif unquoted and inquiry.question in unquoted:
            gap = "gap_unmatched"
        else:
            continue
        lines.append(f"{escape_markdown(inquiry.question)} — {phrase(gap, state.language)}")
    return lines


def _with_gaps(text: CheckedText, gaps: list[str], language: str) -> CheckedText:
    if not gaps and section_start(text.body, "knowledge_gaps", language) is not None:
        return text
    content = bullets(gaps).rstrip() or phrase("no_gaps", language)
    return add_to_section(text, "knowledge_gaps", language, content)


def _notes(state: BriefState, deps: Deps) -> list[str]:
    notes = [phrase("cut_off", state.language)] if state.cut_off else []
    if state.short_of_budget:
        deps.stream.warn(WarningCode.BUDGET_SPENT, phrase("budget_spent", "en"))
        notes.append(phrase("budget_spent", state.language))
    return notes


def _what_changed(earlier: Earlier, text: CheckedText, language: str) -> str:
    before, now = set(earlier.sentences), {claim.text for claim in text.claims}
    return phrase(
        "revised",
        language,
        version=earlier.version + 1,
        message=one_line(escape_markdown(earlier.requests[-1]), 120),
        added=len(now - before),
        removed=len(before - now),
        sources=len(set(text.cited) - set(earlier.source_ids)),
    )
