"""`check_node`: collect the verdicts, add what the writer may not leave out, and conclude."""

from collections import Counter

from news_agent.checking import CheckedText
from news_agent.contract.answers import Outcome
from news_agent.retrieval.documents import Document
from news_agent.text.citations import cite
from news_agent.text.phrases import phrase
from news_agent.workflows.chat.state import CLEARED, Reply, State
from news_agent.workflows.steps.context import RunContext
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import assemble, closing_notes, note
from news_agent.workflows.steps.gather import counted
from news_agent.workflows.steps.plugins import append_checked, run_plugins
from news_agent.workflows.steps.quotes import headlines, one_sided, quoted
from news_agent.workflows.steps.suggestions import suggestions
from news_agent.workflows.steps.write import NOTHING, extend, finish_checks

NAME = "check_node"


async def check(state: State, ctx: RunContext) -> Update:
    reply, evidence, decision = state.reply, state.evidence, state.decision
    assert reply is not None
    strict = ctx.request.checking == "strict"
    if reply.draft is None:
        checked = extend(ctx, reply.checked or NOTHING)
    else:
        plain = decision.task == "plain"
        checked = await finish_checks(ctx, reply.draft, evidence, strict=strict, check=not plain)
        if both_sides := one_sided(checked, evidence):
            heading = f"\n\n**{phrase('disagreements', decision.language)}**\n\n"
            checked = extend(ctx, checked, heading, quoted(both_sides, evidence, decision.language))
    if listed := headlines(evidence, decision.language):
        checked = extend(ctx, checked, "\n\n" if checked.body else "", listed)

    _, additions = await run_plugins(
        ctx, "after_checking", decision.question, evidence, state.additions, checked
    )
    checked = await append_checked(ctx, checked, additions, evidence, strict=strict)
    ctx.report(NAME, tally(checked))

    outcome = _outcome(state, reply, checked)
    notes = closing_notes(checked, decision.language, cut_off=reply.cut_off)
    cited = [document for document in evidence if document.source.id in checked.cited]
    notes = [*_widening_note(state, outcome), *_undated_note(state, cited), *notes]
    checked = extend(ctx, checked, *notes)
    related = [] if outcome == "nothing_found" else cited or evidence
    answer = await assemble(
        ctx,
        checked,
        evidence,
        mode=reply.mode,
        outcome=outcome,
        language=decision.language,
        suggestions=await suggestions(ctx, decision.question, related, decision.language),
    )
    return CLEARED | {
        "answer": answer.model_copy(update={"files": reply.files}),
        "private": state.private or any(document.private for document in evidence),
    }


def tally(checked: CheckedText) -> str:
    if not checked.claims and not checked.left_out:
        return "No factual sentence to check."
    verdicts = Counter[str](claim.verdict for claim in checked.claims)
    verdicts["left out as unsupported"] = len(checked.left_out)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items() if count)
    return f"Checked {counted(verdicts.total(), 'sentence')}: {counts}."


def _outcome(state: State, reply: Reply, checked: CheckedText) -> Outcome:
    if reply.cut_off:
        return "partial"
    if reply.outcome != "answered" or state.research is None:
        return reply.outcome
    if not (checked.cited or checked.claims or checked.left_out):
        return "nothing_found"  # The writer read the sources and said that they do not answer.
    all_left_out = bool(checked.left_out) and not checked.claims
    return "partial" if state.research.incomplete or all_left_out else "answered"


def _undated_note(state: State, cited: list[Document]) -> list[str]:
    research = state.research
    if research is None or research.window.start is None:
        return []
    found = (document.source for document in cited if document.source.url not in research.named)
    undated = cite([source.id for source in found if source.published is None])
    return [note(phrase("maybe_old", state.decision.language, sources=undated))] if undated else []


def _widening_note(state: State, outcome: Outcome) -> list[str]:
    research, language = state.research, state.decision.language
    if research is None or not research.widened or outcome == "nothing_found":
        return []
    if start := research.window.start:
        return [note(phrase("widened", language, since=f"{start:%Y-%m-%d}"))]
    return [note(phrase("widened_fully", language))]
