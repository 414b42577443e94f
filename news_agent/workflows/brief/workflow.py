"""The three ways into the research graph: a new brief, `/revise`, and plain words in a thread."""

from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.records import Run
from news_agent.no_model.follow_ups import resolve_question
from news_agent.text.language import language_code
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.workflows.brief import cache
from news_agent.workflows.brief.graph import research_graph
from news_agent.workflows.brief.sections import section_start
from news_agent.workflows.brief.state import BriefState, Earlier, Finding
from news_agent.workflows.job import Finished, Waiting
from news_agent.workflows.steps.context import RunContext
from news_agent.workflows.steps.conversation import Conversation
from news_agent.workflows.steps.engine import RunState, Update, run_graph
from news_agent.workflows.steps.finish import finished

_MOST_WISHES = 10


async def write_brief(ctx: RunContext) -> Finished | Waiting:
    job = ctx.job
    start: dict[str, Any] = {}
    if job.run.revision_of:
        start = await _revising(ctx, await job.thread.run(job.run.revision_of))
    elif job.attempt == 1 and not job.run.retry_of and (answer := await cache.reuse(ctx)):
        private = any(document.private for document in ctx.concluded)
        return finished(ctx, RunState(answer=answer, private=private))
    state = BriefState.model_validate(await run_graph(research_graph(), ctx, start))
    return finished(ctx, state) if state.answer else Waiting(state.plan)


async def revise_in_thread(_: RunState, ctx: RunContext) -> Update:
    """A node of the conversation graph: the research graph runs, and resumes, as its subgraph."""
    previous = await ctx.latest_brief()
    if previous and (asked := await ctx.job.thread.request(previous.id)):
        ctx.job = replace(ctx.job, request=ctx.request.inheriting(asked))
    start = await _revising(ctx, previous)
    start["run_id"] = ctx.job.run.id
    state = await research_graph().ainvoke(to_jsonable_python(start), context=ctx)
    return {key: state[key] for key in ("answer", "private", "revision_of")}


async def _revising(ctx: RunContext, previous: Run | None) -> dict[str, Any]:
    if previous is None or previous.answer is None:
        raise NewsAgentError(ErrorCode.NOT_FOUND, "The brief to revise is no longer kept.")
    answer = previous.answer
    lineage = await _lineage(ctx, previous)
    newest = await ctx.latest_brief()
    version = answer.version or 1
    if newest and newest.answer and (await _lineage(ctx, newest))[0].id == lineage[0].id:
        # Revising an older version must not give a number that is taken.
        version = max(version, newest.answer.version or 1)
    ids = [source.id for source in answer.sources]
    gaps_start = section_start(answer.body, "knowledge_gaps", answer.language)
    gaps = _unanswered(answer, gaps_start)
    plan = previous.plan or []
    conversation = await Conversation.before(ctx, lineage[0])
    return {
        "topic": resolve_question(lineage[0].query, conversation.exchanges),
        "language": language_code(ctx.request.language or "") or answer.language,
        "plan": plan,
        "findings": [
            Finding(question=question, status="found", source_ids=ids)
            for question in plan
            if not any(gap.startswith(escape_markdown(question)) for gap in gaps)
        ],
        "revision_of": previous.id,
        "earlier": Earlier(
            version=version,
            text=answer.body[:gaps_start],
            sentences=[claim.text for claim in answer.claims],
            gaps=gaps,
            source_ids=ids,
            wishes=[*(run.query for run in lineage[1:]), ctx.request.query][-_MOST_WISHES:],
        ),
    }


async def _lineage(ctx: RunContext, run: Run) -> list[Run]:
    """From the first version that is still kept, to `run`."""
    runs = [run]
    while (parent := runs[0].revision_of) and (earlier := await ctx.job.thread.run(parent)):
        runs.insert(0, earlier)
    return runs


def _unanswered(answer: Answer, gaps_start: int | None) -> list[str]:
    keys = ("gap_empty", "gap_unmatched", "gap_failed")
    endings = tuple(phrase(key, answer.language) for key in keys)
    lines = answer.body[gaps_start:].splitlines() if gaps_start else []
    return [line.removeprefix("- ") for line in lines if line.endswith(endings)]
