"""`conclude_node`: add the disagreements, the gaps and our notes, and make the answer."""

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.contract.answers import Outcome
from news_agent.contract.errors import WarningCode
from news_agent.no_model.aspects import belongs, heading_for
from news_agent.no_model.directions import Directions
from news_agent.no_model.suggestions import suggest_questions
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.workflows.brief import cache
from news_agent.workflows.brief.plan import tidy_questions
from news_agent.workflows.brief.sections import (
    add_to_section,
    bullets,
    heading,
    section_start,
    with_opening,
)
from news_agent.workflows.brief.state import BriefState, Earlier, Finding
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import finish
from news_agent.workflows.steps.quotes import disputes, one_sided, quoted
from news_agent.workflows.steps.stream import NO_TEXT
from news_common.text import one_line

NAME = "conclude_node"


async def conclude(state: BriefState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    language, evidence = state.language, state.evidence
    steering = await deps.job.steering.close()
    wishes = Directions.read(state.wishes(steering))
    missing = _missing(state, wishes)
    if state.checked is None:
        text = CheckedText.join(phrase("nothing_found", language))
    else:
        text = _with_disagreements(state, state.checked, wishes)
    text = deps.stream.send(state.checked or NO_TEXT, _with_gaps(state, text, missing))

    incomplete = bool(missing) or state.cut_off or state.short_of_budget or not text.claims
    outcome: Outcome = "partial" if incomplete else "answered"
    if state.earlier:
        changes = _what_changed(state.earlier, text, language)
        text = deps.stream.extend(text, f"\n\n{heading('what_changed', language)}{changes}")
    public = [document for document in evidence if not document.private]
    ending = await finish(
        deps,
        text,
        evidence,
        question=state.topic,
        additions=state.additions,
        mode=state.mode,
        outcome=outcome if state.checked else "nothing_found",
        language=language,
        notes=_notes(state, deps),
        heading="## {}",
        suggestions=suggest_questions(state.topic, public, language)[:3] if public else [],
        version=state.earlier.version + 1 if state.earlier else 1,
    )
    degraded = deps.models is not None and state.mode != "model"
    if outcome == "answered" and state.reusable and not (steering or degraded or state.earlier):
        await cache.keep(deps, ending["answer"], evidence)
    return {**ending, "checked": None}


def _with_disagreements(state: BriefState, text: CheckedText, wishes: Directions) -> CheckedText:
    language, evidence = state.language, state.evidence
    text = with_opening(text, state.topic, language)
    written = section_start(text.body, "disagreements", language) is not None
    if written:
        sides = one_sided(text, evidence)
    else:
        pairs = disputes(evidence)[:5]
        wanted = [pair for pair in pairs if not any(wishes.rules_out(e.text) for e in pair)]
        sides = list(dict.fromkeys(extract for pair in wanted for extract in pair))
    if written and not sides:
        return text
    content = quoted(sides, evidence, language) if sides else phrase("no_disagreement", language)
    return add_to_section(text, "disagreements", language, content, before="knowledge_gaps")


def _missing(state: BriefState, wishes: Directions) -> list[str]:
    """A line for each sub-question that failed or found nothing, in any version."""
    return (state.earlier.gaps if state.earlier else []) + [
        f"{escape_markdown(finding.question)} — {phrase(gap, state.language)}"
        for finding in state.findings
        if (gap := _gap(state, finding, wishes))
    ]


def _gap(state: BriefState, finding: Finding, wishes: Directions) -> str | None:
    """A digest goes by words, so what it lacks may well be in its sources."""
    if state.mode == "model" or state.checked is None or finding.status == "failed":
        return None if finding.status == "found" else f"gap_{finding.status}"
    question, topic = finding.question, state.topic
    is_told = finding.status == "found" and any(
        belongs(claim.text, question, topic) for claim in state.checked.claims
    )
    return None if is_told or wishes.rules_out(heading_for(question, topic)) else "gap_unmatched"


def _with_gaps(state: BriefState, text: CheckedText, missing: list[str]) -> CheckedText:
    language = state.language
    # The reviewer's words are unchecked, so only its questions are kept.
    questions = [q for q in tidy_questions(state.open_questions, 3) if q[-1] in "?？؟"]
    lines = missing + [
        f"{escape_markdown(text)} — {phrase('gap_open', language)}" for text in questions
    ]
    if not lines and section_start(text.body, "knowledge_gaps", language) is not None:
        return text
    content = bullets(lines).rstrip() or phrase("no_gaps", language)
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
        message=one_line(escape_markdown(earlier.wishes[-1]), 120),
        added=len(now - before),
        removed=len(before - now),
        sources=len(set(text.cited) - set(earlier.source_ids)),
    )
