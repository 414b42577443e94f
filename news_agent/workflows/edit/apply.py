"""`edit_node`: put the edits into the text, and note which claims need a new verdict."""

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.checking.checker import sentences_at
from news_agent.checking.report import without_report
from news_agent.checking.segments import plain_text
from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.retrieval.documents import Document
from news_agent.text.markdown import escape_markdown
from news_agent.workflows.edit import splicing
from news_agent.workflows.edit.batch import Batch
from news_agent.workflows.edit.splicing import Piece
from news_agent.workflows.edit.state import EditState
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import documents_of
from news_agent.workflows.steps.gather import counted
from news_agent.workflows.steps.plugins import run_plugins
from news_common.threads import in_thread

NAME = "edit_node"


async def apply_edits(state: EditState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    answer = await edited_answer(deps)
    await _require_still_newest(deps)
    batch = await in_thread(lambda: Batch.of(deps.job.edits or (), answer))
    ids = [source.id for source in answer.sources]
    kept = documents_of(answer, await deps.job.thread.documents(ids))
    if deps.job.run.edited_by != deps.job.run.owner:
        kept = [_as_quoted(one, answer) if one.private else one for one in kept]
    evidence = [document for document in kept if document.source.id not in batch.dropped]
    additions = state.additions
    for place in ("after_gathering", "before_writer"):
        evidence, additions = await run_plugins(
            deps, place, deps.request.query, evidence, additions
        )
    # A source that a plug-in no longer allows goes the way of one that the editor dropped.
    batch.dropped = set(ids) - {document.source.id for document in evidence}
    deps.stream.announce(evidence)

    pieces = await in_thread(lambda: _edited(answer, batch, is_check=deps.job.run.kind == "check"))
    text = splicing.joined(pieces)
    # A claim's new id is its place; the one in its piece is still that of the earlier version.
    placed = list(enumerate(((one, one.claim.id) for one in pieces if one.claim), 1))
    note = _summary(batch)
    deps.stream.report(NAME, note)
    return {
        "text": text,
        "title": batch.title or _title(answer, text),
        "heading_added": bool(batch.title) and not answer.body.startswith("# "),
        "language": answer.language,
        "origins": [old for _, (_, old) in placed],
        "stale": [new for new, (piece, _) in placed if piece.is_stale],
        "overrides": {
            new: batch.overridden[old] for new, (_, old) in placed if old in batch.overridden
        },
        "evidence": evidence,
        "additions": additions,
        "note": note,
    }


async def edited_answer(deps: Deps) -> Answer:
    """Read the version that this run edits."""
    earlier = await deps.job.thread.run(deps.job.run.revision_of or "")
    if earlier is None or earlier.answer is None:
        raise NewsAgentError(ErrorCode.NOT_FOUND, "The version to edit is no longer kept.")
    return earlier.answer


def _as_quoted(document: Document, answer: Answer) -> Document:
    """Cut a source down to what this version quotes, which is all that a share shows of it."""
    evidence = [one for claim in answer.claims for one in claim.evidence]
    evidence += [one for c in answer.claims if c.correction for one in c.correction.evidence]
    quotes = (one.quote for one in evidence if one.source == document.source.id)
    return document.with_text("\n\n".join(dict.fromkeys(quotes)))


async def _require_still_newest(deps: Deps) -> None:
    """Fail if a chat message that was ahead in the thread has turned out to be a revision."""
    run, brief = deps.job.run, await deps.job.thread.latest_brief()
    if brief and brief.first_version == run.first_version and brief.id != run.revision_of:
        message = f"Run {brief.id} replaced that version meanwhile. Read it, and work on it."
        raise NewsAgentError(ErrorCode.WRONG_STATE, message)


def _edited(answer: Answer, batch: Batch, *, is_check: bool) -> list[Piece]:
    pieces = splicing.cut(CheckedText(body=answer.body, claims=answer.claims))
    if is_check:
        pieces = _without_report(pieces, answer.language)
    for number in batch.removed:
        pieces = splicing.remove(pieces, number)
    for number, text in batch.rewritten.items():
        pieces = splicing.rewrite(pieces, number, text, before_stop=not is_check)
    if batch.title:
        pieces = _with_heading(pieces, escape_markdown(batch.title))
    return splicing.without_sources(pieces, batch.dropped) if batch.dropped else pieces


def _without_report(pieces: list[Piece], language: str) -> list[Piece]:
    """Take out a check's list of verdicts, which is written anew for each version."""
    for at in reversed(range(len(pieces))):
        if (text := without_report(pieces[at].text, language)) != pieces[at].text:
            return [*pieces[:at], Piece(text), *pieces[at + 1 :]]
    return pieces


def _with_heading(pieces: list[Piece], title: str) -> list[Piece]:
    """Open the text with this heading, as a claim until its check finds that it is none."""
    if not pieces[0].text.startswith("# "):
        pieces = [Piece(f"# \n\n{pieces[0].text}"), *pieces[1:]]
    _, line_break, rest = pieces[0].text.partition("\n")
    if line_break or len(pieces) == 1:
        if not sentences_at(f"# {title}", None):
            return [Piece(f"# {title}{line_break}{rest}"), *pieces[1:]]
        return [Piece("# "), splicing.new_claim(title), Piece(line_break + rest), *pieces[1:]]
    assert pieces[1].claim is not None
    uncited = splicing.without_sources(pieces[:3], pieces[1].claim.sources)
    return splicing.rewrite([*uncited, *pieces[3:]], pieces[1].claim.id, title)


def _title(answer: Answer, text: CheckedText) -> str | None:
    """Keep the title, unless an edit has changed the heading that gave it."""
    old, new = (_heading(body) for body in (answer.body, text.body))
    return answer.title if old == new else new


def _heading(body: str) -> str | None:
    line = body.partition("\n")[0]
    return plain_text(line.removeprefix("# ")) if line.startswith("# ") else None


def _summary(batch: Batch) -> str:
    done = [
        f"{counted(len(edits), thing)} {verb}"
        for edits, thing, verb in (
            (batch.rewritten, "sentence", "rewritten"),
            (batch.removed, "sentence", "removed"),
            (batch.overridden, "verdict", "overridden"),
            (batch.dropped, "source", "dropped"),
        )
        if edits
    ]
    return f"Edited: {', '.join(done + ['a new title'] * bool(batch.title))}."
