"""The one way in which a workflow ends: from checked text to the answer that is stored."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from news_agent.checking import CheckedText
from news_agent.contract.answers import Answer, File, Mode, Outcome, Source
from news_agent.contract.errors import WarningCode
from news_agent.contract.files import FileRequest
from news_agent.exports.downloads import file_of, substitutions
from news_agent.retrieval.documents import Document
from news_agent.retrieval.listing import byline
from news_agent.text.citations import cite
from news_agent.text.markdown import escape_markdown, link
from news_agent.text.marks import standing
from news_agent.text.phrases import phrase
from news_agent.workflows.job import Finished
from news_agent.workflows.steps.data import answer_as_data
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import RunState
from news_agent.workflows.steps.gather import counted
from news_agent.workflows.steps.plugins import Additions, append_checked, run_plugins
from news_agent.workflows.steps.sources import fingerprinted
from news_agent.workflows.steps.timeline import timeline_of


class Ending(TypedDict):
    """What the last node of every workflow puts in the state."""

    answer: Answer
    evidence: list[Document]
    private: bool


async def finish(
    deps: Deps,
    checked: CheckedText,
    evidence: Sequence[Document],
    *,
    question: str,
    additions: Additions,
    mode: Mode,
    outcome: Outcome,
    language: str,
    notes: Sequence[str] = (),
    heading: str = "**{}**",
    attach: Sequence[FileRequest] = (),
    **fields: object,
) -> Ending:
    """End any workflow: run the last plug-ins, add our notes and list the sources.

    `checked` has been streamed. `attach` are the files to offer of this very answer.
    `fields` are those of the answer that only one workflow has.
    """
    _, additions = await run_plugins(deps, "after_checking", question, evidence, additions, checked)
    strict = deps.request.checking == "strict" or deps.job.run.kind != "chat"
    checked = await append_checked(deps, checked, additions, evidence, strict=strict)
    if any(standing(claim) == "background" for claim in checked.claims):
        notes = [*notes, phrase("background_note", language)]
    if checked.left_out:
        notes = [*notes, phrase("left_out", language, count=len(checked.left_out))]
    if deps.request.as_of and (undated := _undated(checked, evidence)):
        day = deps.request.as_of.isoformat()
        notes = [*notes, phrase("maybe_later", language, day=day, sources=cite(undated))]
    relied_on = [d for d in evidence if d.source.id in checked.cited] or evidence
    if relied_on and all(document.source.unread_because for document in relied_on):
        only_headlines = all(d.text.strip() in ("", d.source.title) for d in relied_on)
        seen = "only_headlines" if only_headlines else "only_snippets"
        why = " ".join(list(dict.fromkeys(d.source.unread_because or "" for d in relied_on))[:3])
        deps.stream.warn(WarningCode.PAGE_UNREADABLE, f"{phrase(seen, 'en')} {why}")
        notes = [*notes, f"{phrase(seen, language)} {escape_markdown(why)}"]
        outcome = "partial" if only_headlines and outcome == "answered" else outcome
    checked = deps.stream.extend(checked, *(f"\n\n*{note}*" for note in notes))
    answer = assemble(checked, evidence, mode, outcome, language, heading)
    if deps.request.documents and deps.job.run.kind in ("chat", "brief"):
        await _warn_of_unused_documents(deps, [d for d in evidence if d.source.id in checked.cited])
    answer = answer.model_copy(update={**fields, "data": await answer_as_data(deps, checked)})
    if attach and outcome != "nothing_found":
        warn_of_substitutions(deps, attach)
        run = deps.job.run.model_copy(update={"answer": answer})
        files = dict.fromkeys(linked(deps, file_of(run, wanted)) for wanted in attach)
        answer = answer.model_copy(update={"files": list(files)})
    return Ending(
        answer=answer,
        evidence=[document for document in evidence if document.source in answer.sources],
        private=any(document.private for document in evidence),
    )


async def _warn_of_unused_documents(deps: Deps, cited: Sequence[Document]) -> None:
    # One that has been deleted has its own warning.
    named = {d.source.document_id or "" for d in await deps.uploads()} & {*deps.request.documents}
    for unused in sorted(named - {document.source.document_id for document in cited}):
        message = f"The answer cites nothing from the document {unused}."
        deps.stream.warn(WarningCode.DOCUMENT_UNUSED, message)


def _undated(checked: CheckedText, evidence: Sequence[Document]) -> list[int]:
    """List the cited pages that have no date. The dates of a request are about the web alone."""
    pages = (document.source for document in evidence if not document.private)
    return sorted({page.id for page in pages if page.published is None} & {*checked.cited})


def linked(deps: Deps, file: File) -> File:
    """Put a file's path under the service's public address."""
    return file.model_copy(update={"path": deps.settings.link(file.path)})


def warn_of_substitutions(deps: Deps, wanted: Sequence[FileRequest]) -> list[str]:
    notes = list(dict.fromkeys(note for one in wanted for note in substitutions(one)))
    for note in notes:
        deps.stream.warn(WarningCode.FORMAT_SUBSTITUTED, note)
    return notes


def tally(checked: CheckedText) -> str:
    """Count the verdicts, for the event of a node that checks."""
    if not checked.claims and not checked.left_out:
        return "No factual sentence to check."
    verdicts = Counter(map(standing, checked.claims))
    verdicts["left out as unsupported"] = len(checked.left_out)
    counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items() if count)
    if verdicts["quoted"] == verdicts.total():
        return f"Quoted {counted(verdicts.total(), 'sentence')}, with nothing to check."
    return f"Checked {counted(verdicts.total(), 'sentence')}: {counts}."


def assemble(
    checked: CheckedText,
    evidence: Sequence[Document],
    mode: Mode,
    outcome: Outcome,
    language: str,
    heading: str,
) -> Answer:
    """Make the answer, with the sources that the text cites or was checked against."""
    used = {*checked.cited, *(e.source for claim in checked.claims for e in claim.evidence)}
    if not used and (checked.claims or checked.left_out):
        used = {document.source.id for document in evidence}
    sources = sorted((d.source for d in evidence if d.source.id in used), key=lambda s: s.id)
    body = checked.body.rstrip()
    listed = "\n".join(_entry(source, language) for source in sources)
    title = heading.format(phrase("sources", language))
    return Answer(
        text=f"{body}\n\n{title}\n\n{listed}" if sources else body,
        body_end=len(body),
        sources=sources,
        claims=checked.claims,
        timeline=timeline_of(checked),
        outcome=outcome,
        mode=mode,
        left_out=len(checked.left_out),
        language=language,
    )


def finished(deps: Deps, state: RunState) -> Finished:
    """Hand the last state's answer to the executor, which commits it as the last node event."""
    answer = state.answer
    assert answer is not None
    deps.stream.complete(CheckedText(body=answer.body, claims=answer.claims, left_out=[]))
    deps.stream.report("llm_node", answer.text)
    return Finished(
        answer=answer.model_copy(update={"usage": deps.job.meter.usage()}),
        documents=documents_of(answer, state.evidence),
        private=state.private,
        remembered=not answer.is_only_files,
    )


def documents_of(answer: Answer, held: Sequence[Document]) -> list[Document]:
    """Give a document for each of an answer's sources: the one held, or else its quotes."""
    by_id = {document.source.id: document for document in held}
    return [by_id.get(source.id) or _from_quotes(source, answer) for source in answer.sources]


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
