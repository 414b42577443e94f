"""Turn checked text into the answer that is stored and sent."""

from collections.abc import Sequence

from news_agent.checking import CheckedText
from news_agent.contract.answers import Answer, Mode, Outcome, Source
from news_agent.retrieval.documents import Document
from news_agent.text.markdown import escape_markdown, link
from news_agent.text.phrases import phrase
from news_agent.workflows.chat.depth import trial_of
from news_agent.workflows.job import Finished
from news_agent.workflows.steps.context import RunContext
from news_agent.workflows.steps.data import answer_as_data
from news_agent.workflows.steps.engine import RunState
from news_agent.workflows.steps.quotes import byline
from news_agent.workflows.steps.sources import fingerprinted
from news_agent.workflows.steps.write import extend


async def assemble(
    ctx: RunContext,
    checked: CheckedText,
    evidence: Sequence[Document],
    *,
    mode: Mode,
    outcome: Outcome,
    language: str,
    suggestions: Sequence[str] = (),
    heading: str = "**{}**",
) -> Answer:
    """The sources listed are those that the text cites or was checked against."""
    used = {*checked.cited, *(e.source for claim in checked.claims for e in claim.evidence)}
    if not used and (checked.claims or checked.left_out):
        used = {document.source.id for document in evidence}
    sources = sorted((d.source for d in evidence if d.source.id in used), key=lambda s: s.id)
    ctx.concluded = evidence
    body = checked.body.rstrip()
    listed = "\n".join(_entry(source, language) for source in sources)
    title = heading.format(phrase("sources", language))
    return Answer(
        text=f"{body}\n\n{title}\n\n{listed}" if sources else body,
        body_end=len(body),
        sources=sources,
        claims=checked.claims,
        suggestions=list(suggestions)[:3],
        outcome=outcome,
        mode=mode,
        left_out=len(checked.left_out),
        language=language,
        data=await answer_as_data(ctx, checked),
    )


def note(text: str) -> str:
    """A remark of ours on the answer, set apart from what the sources say."""
    return f"\n\n*{text}*"


def closing_notes(checked: CheckedText, language: str, *, cut_off: bool) -> list[str]:
    notes = [note(phrase("cut_off", language))] if cut_off else []
    if checked.left_out:
        notes.append(note(phrase("left_out", language, count=len(checked.left_out))))
    return notes


def finished(ctx: RunContext, state: RunState) -> Finished:
    """End the run. The answer is the last node event, in the transaction that commits it."""
    answer = state.answer
    assert answer is not None
    if not ctx.streamed:
        # From the cache, or taken over between the last checkpoint and the commit.
        extend(ctx, CheckedText(body=answer.body, claims=answer.claims, left_out=[]))
    ctx.report("llm_node", answer.text)
    held = {document.source.id: document for document in ctx.concluded}
    return Finished(
        answer=answer.model_copy(update={"usage": ctx.job.meter.usage()}),
        documents=[
            held.get(source.id) or _from_quotes(source, answer) for source in answer.sources
        ],
        private=state.private,
        trial=trial_of(ctx, answer),
        revision_of=state.revision_of,
    )


def _from_quotes(source: Source, answer: Answer) -> Document:
    quotes = (e.quote for claim in answer.claims for e in claim.evidence if e.source == source.id)
    text = "\n\n".join(dict.fromkeys(quotes))
    return fingerprinted(Document(source=source, text=text, private=not source.url))


def _entry(source: Source, language: str) -> str:
    title = (
        link(source.title or source.publisher, source.url)
        if source.url
        else escape_markdown(source.title)
    )
    in_part = "" if source.read == "full" else f"; {phrase('read_in_part', language)}"
    return f"- [{source.id}] {title} ({byline(source, language)}; {source.credibility}{in_part})"
