"""What a revision inherits from the earlier versions of its brief."""

from typing import Any

from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.no_model.brief_requests import topic_of
from news_agent.text.language import language_code
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.workflows.brief.sections import section_start
from news_agent.workflows.brief.state import Earlier, Finding
from news_agent.workflows.steps.conversation import Conversation
from news_agent.workflows.steps.deps import Deps

_MOST_DIRECTIONS = 10


async def revision_start(deps: Deps, run_id: str) -> dict[str, Any]:
    """The state from which the next version of that run's brief begins."""
    previous = await deps.job.thread.run(run_id)
    if previous is None or previous.answer is None:
        raise NewsAgentError(ErrorCode.NOT_FOUND, "The brief to revise is no longer kept.")
    answer = previous.answer
    lineage = await _lineage(deps, previous)
    newest = await deps.job.thread.latest_brief()
    version = answer.version or 1
    if newest and newest.answer and (await _lineage(deps, newest))[0].id == lineage[0].id:
        # Revising an older version must not give a number that is taken.
        version = max(version, newest.answer.version or 1)
    ids = [source.id for source in answer.sources]
    gaps_start = section_start(answer.body, "knowledge_gaps", answer.language)
    gaps = _unanswered(answer, gaps_start)
    plan = previous.plan or []
    conversation = await Conversation.before(deps, lineage[0])
    asked: list[str] = []
    for run in lineage:
        asked += [run.query] * (run is not lineage[0]) + await deps.job.thread.steering(run.id)
    return {
        "topic": topic_of(lineage[0].query, conversation.exchanges),
        "language": language_code(deps.request.language or "") or answer.language,
        "plan": plan,
        "findings": [
            Finding(question=question, status="found", source_ids=ids)
            for question in plan
            if not any(gap.startswith(escape_markdown(question)) for gap in gaps)
        ],
        "earlier": Earlier(
            version=version,
            text=answer.body[:gaps_start],
            sentences=[claim.text for claim in answer.claims],
            gaps=gaps,
            source_ids=ids,
            wishes=[*asked, deps.request.query][-_MOST_DIRECTIONS:],
        ),
    }


async def _lineage(deps: Deps, run: Run) -> list[Run]:
    """From the first version that is still kept, to `run`."""
    runs = [run]
    while (parent := runs[0].revision_of) and (earlier := await deps.job.thread.run(parent)):
        runs.insert(0, earlier)
    return runs


def _unanswered(answer: Answer, gaps_start: int | None) -> list[str]:
    keys = ("gap_empty", "gap_unmatched", "gap_failed")
    endings = tuple(phrase(key, answer.language) for key in keys)
    lines = answer.body[gaps_start:].splitlines() if gaps_start else []
    return [line.removeprefix("- ") for line in lines if line.endswith(endings)]
