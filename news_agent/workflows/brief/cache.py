"""Give a user the brief that they asked for a moment ago, without researching it again."""

import hashlib
import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime, BaseModel

from news_agent.contract.answers import Answer, Claim
from news_agent.retrieval.documents import Document
from news_agent.retrieval.windows import DateRange
from news_agent.telemetry import steps
from news_agent.text.citations import CITATION
from news_agent.workflows.steps.conversation import Conversation, Memory
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import RunState

_BREAKING = timedelta(days=2)
_BREAKING_SECONDS = 15 * 60
_DELIVERY = {"user_id", "thread_id", "query", "metadata", "webhook", "approve_plan", "fresh"}
_DELIVERY |= {"if_busy", "reply", "events", "checking"}


class _Entry(BaseModel):
    answer: Answer
    documents: list[Document]
    thread_id: str
    written_at: AwareDatetime


async def keep(
    deps: Deps, answer: Answer, evidence: Sequence[Document], period: DateRange | None
) -> None:
    """Store a brief. One on a story that is still moving is kept for minutes only."""
    seconds, now = deps.settings.brief_cache_hours * 3600, datetime.now(UTC)
    window = deps.window(period)
    dates = [d.source.published for d in evidence if d.source.published and not d.private]
    newest = max([*dates, *filter(None, [window.start])], default=now)
    if min(now, window.cutoff or now) - newest < _BREAKING:
        seconds = min(seconds, _BREAKING_SECONDS)
    if seconds and not await deps.uploads():
        cited = [document for document in evidence if document.source in answer.sources]
        entry = _Entry(
            answer=answer, documents=cited, thread_id=deps.job.run.thread_id, written_at=now
        )
        await deps.job.cache.put(await _key(deps), entry.model_dump(mode="json"), seconds=seconds)


async def reuse(deps: Deps) -> RunState | None:
    if await deps.uploads():
        return None
    stored = None if deps.request.fresh else await deps.job.cache.get(await _key(deps))
    if not deps.request.fresh:
        steps.cache_lookup("brief", hit=stored is not None)
    if stored is None:
        return None
    entry = _Entry.model_validate(stored)
    answer, documents = entry.answer, entry.documents
    if documents and entry.thread_id != deps.job.run.thread_id:
        shift = await deps.job.thread.reserve_source_ids(max(d.source.id for d in documents)) - 1
        answer = _renumbered(answer, shift)
        documents = [d.with_source(id=d.source.id + shift) for d in documents]
    minutes = (datetime.now(UTC) - entry.written_at) // timedelta(minutes=1)
    deps.stream.report(
        "cache_node", f"Reusing the brief written {minutes} min ago; `fresh` redoes it."
    )
    deps.stream.announce(documents)
    return RunState(
        answer=answer.model_copy(update={"cached_at": entry.written_at}),
        evidence=documents,
        private=any(document.private for document in documents),
    )


async def _key(deps: Deps) -> str:
    request, settings = deps.request, deps.settings
    question = _plain(request.query)
    conversation = await Conversation.load(deps, Memory())
    parts = [
        question,
        # Having asked the same thing before is no new context.
        [(turn.query, turn.text) for turn in conversation.turns if _plain(turn.query) != question],
        request.model_dump(mode="json", exclude=_DELIVERY),
        settings.required_plugins,
        request.metadata if request.nodes or settings.required_plugins else None,
        str(deps.today),
        settings.has_model and settings.main_model,
    ]
    return "brief:" + hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _plain(question: str) -> str:
    return " ".join(question.casefold().split())


def _renumbered(answer: Answer, shift: int) -> Answer:
    """Move every source id up, into the range that this thread has reserved."""

    def moved(text: str) -> str:
        return CITATION.sub(lambda citation: f"[{int(citation[0][1:-1]) + shift}]", text)

    def offset(position: int) -> int:
        return len(moved(answer.text[:position]))

    changes = {
        "text": moved(answer.text),
        "body_end": offset(answer.body_end),
        "sources": [s.model_copy(update={"id": s.id + shift}) for s in answer.sources],
        "claims": [_moved_claim(claim, shift, offset) for claim in answer.claims],
        "timeline": answer.timeline
        and [
            entry.model_copy(update={"sources": [source + shift for source in entry.sources]})
            for entry in answer.timeline
        ],
    }
    return answer.model_copy(update=changes)


def _moved_claim(claim: Claim, shift: int, offset: Callable[[int], int]) -> Claim:
    changes = {
        "sources": [source + shift for source in claim.sources],
        "evidence": [e.model_copy(update={"source": e.source + shift}) for e in claim.evidence],
        "start": offset(claim.start or 0),
        "end": offset(claim.end or 0),
    }
    return claim.model_copy(update=changes)
