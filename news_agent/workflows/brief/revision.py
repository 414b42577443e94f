"""What a revision inherits from the earlier versions of its brief."""

from typing import Any

from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.text.language import language_code
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.workflows.brief.sections import title_of
from news_agent.workflows.brief.state import Earlier, Inquiry
from news_agent.workflows.steps.deps import Deps
from news_common.threads import in_thread

_MOST_REQUESTS = 30


async def revision_start(deps: Deps, run_id: str) -> dict[str, Any]:
    """Make the state from which the next version of that run's brief begins."""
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
    gaps = _unanswered(answer)
    plan = previous.plan or []
    asked: list[str] = []
    for run in lineage:
        asked += [run.query] * (run is not lineage[0] and not run.edited)
        asked += await deps.job.thread.steering(run.id)
    # The topic reaches the prompts that write web queries, and a writer's title may tell a secret.
    is_secret = answer.mode == "model" and await deps.job.thread.is_private(run_id)
    title = None if is_secret else answer.title or title_of(answer.body)
    return {
        "topic": title or lineage[0].query,
        "language": language_code(deps.request.language or "") or answer.language,
        "plan": plan,
        "findings": [
            Inquiry(question=question, status="found", source_ids=ids)
            for question in plan
            if not any(gap.startswith(escape_markdown(question)) for gap in gaps)
        ],
        "earlier": Earlier(
            version=version,
            text=_own_text(answer, gaps),
            sentences=[claim.text for claim in answer.claims],
            gaps=gaps,
            source_ids=ids,
            edited=any(run.edited for run in lineage),
            first_request=lineage[0].query,
            requests=[*asked, deps.request.query][-_MOST_REQUESTS:],
        ),
    }


async def keep_verdicts(deps: Deps, run_id: str) -> None:
    """Let the verdicts and overrides of that version stand for the sentences that stay."""
    previous = await deps.job.thread.run(run_id)
    if previous and (answer := previous.answer):
        await in_thread(lambda: deps.checker.keep(answer.body, answer.claims))


async def _lineage(deps: Deps, run: Run) -> list[Run]:
    """List the versions from the first that is still kept to `run`."""
    runs = [run]
    while (parent := runs[0].revision_of) and (earlier := await deps.job.thread.run(parent)):
        runs.insert(0, earlier)
    return runs


def _unanswered(answer: Answer) -> list[str]:
    """Find our own lines on sub-questions that came to nothing."""
    keys = ("gap_empty", "gap_unmatched", "gap_failed")
    endings = tuple(f" — {phrase(key, answer.language)}" for key in keys)
    lines = (line.removeprefix("- ").strip("*") for line in answer.body.splitlines())
    return [line for line in lines if line.endswith(endings)]


def _own_text(answer: Answer, gaps: list[str]) -> str:
    """Give the writer's text, without the lines and notes that were added after it."""
    last = max((claim.end or 0 for claim in answer.claims), default=0)
    text = answer.body[:last] + answer.body[last:].partition("\n")[0]
    return "\n".join(line for line in text.splitlines() if line.removeprefix("- ") not in gaps)
