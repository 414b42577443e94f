"""`conclude_node`: run the last plug-ins, and make the new version's answer."""

import re
from collections.abc import Collection, Sequence

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.checking.passages import running_words
from news_agent.checking.report import report
from news_agent.checking.segments import plain_text
from news_agent.contract.answers import Answer
from news_agent.retrieval.documents import Document
from news_agent.workflows.edit.apply import edited_answer
from news_agent.workflows.edit.changes import changes_after
from news_agent.workflows.edit.state import EditState
from news_agent.workflows.steps.data import answer_as_data
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.plugins import Additions, append_checked, run_plugins
from news_agent.workflows.steps.stream import NO_TEXT
from news_agent.workflows.steps.timeline import timeline_of

NAME = "conclude_node"

_LISTED_SOURCE = re.compile(r"\n- \[(\d+)\] .*")


async def conclude(state: EditState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    earlier, evidence = await edited_answer(deps), state.evidence
    text = _with_report(state) if deps.job.run.kind == "check" else state.text
    text = deps.stream.send(NO_TEXT, text)
    _, additions = await run_plugins(
        deps, "after_checking", deps.request.query, evidence, state.additions, text
    )
    strict = deps.request.checking == "strict" or deps.job.run.kind != "chat"
    text = await append_checked(deps, text, _missing(additions, text), evidence, strict=strict)
    kept = {document.source.id for document in evidence}
    is_same = _facts(text) == _facts(earlier)
    changed = {
        "text": text.body + _source_list(earlier, kept),
        "body_end": len(text.body),
        "claims": text.claims,
        "sources": [source for source in earlier.sources if source.id in kept],
        "title": state.title,
        "timeline": timeline_of(text),
        "changes": earlier.changes and changes_after(earlier, text, state.origins),
        "data": earlier.data if is_same else await answer_as_data(deps, text),
        "files": None,
        "version": (earlier.version or 1) + 1,
        "revision_note": state.note,
    }
    return {
        "answer": earlier.model_copy(update=changed),
        "evidence": await _whole_again(deps, evidence),
    }


async def _whole_again(deps: Deps, evidence: Sequence[Document]) -> list[Document]:
    """Put back what a reviewer's check did not see of private sources, so the owner keeps it."""
    held = await deps.job.thread.documents([one.source.id for one in evidence if one.private])
    by_id = {document.source.id: document for document in held}
    return [by_id.get(document.source.id, document) for document in evidence]


def _with_report(state: EditState) -> CheckedText:
    """Add a check's list of verdicts. A correction goes with any source that it rested on."""
    sources = {document.source.id: document.source for document in state.evidence}
    claims = [
        claim.model_copy(update={"correction": None})
        if claim.correction and any(one.source not in sources for one in claim.correction.evidence)
        else claim
        for claim in state.text.claims
    ]
    text = state.text.model_copy(update={"claims": claims})
    return CheckedText.join(text, report(claims, list(sources.values()), state.language))


def _missing(additions: Additions, text: CheckedText) -> Additions:
    """Keep what plug-ins append that the text lacks. The rest came with an earlier version."""
    said = running_words(plain_text(text.body))
    lacking = {
        name: words
        for name, words in additions.append.items()
        if running_words(plain_text(words)) not in said
    }
    return Additions(append=lacking)


def _facts(text: CheckedText | Answer) -> list[str]:
    return [claim.text for claim in text.claims if claim.verdict == "supported"]


def _source_list(answer: Answer, kept: Collection[int]) -> str:
    if not kept:
        return ""
    listed = answer.text[answer.body_end :]
    return _LISTED_SOURCE.sub(lambda entry: entry[0] if int(entry[1]) in kept else "", listed)
