"""Let the learned policy choose a turn's depth, and tell it how that went."""

import random
from datetime import UTC, datetime

from news_agent.contract.answers import Answer
from news_agent.workflows.chat.policy import Depth, Trial, kind_of
from news_agent.workflows.steps.context import RunContext

_CHANCE = random.Random()


async def choose_depth(ctx: RunContext, question: str, otherwise: Depth) -> tuple[Depth, str]:
    """The depth, and the policy's reason where it chose. A request's own choice always wins."""
    if ctx.request.depth != "auto":
        return ctx.request.depth, ""
    if ctx.policy is None:
        return otherwise, ""
    policy, kind = await ctx.policy(), kind_of(question)
    depth = policy.choose(kind, _CHANCE)
    ctx.tried = kind, depth, datetime.now(UTC)
    return depth, policy.explain(kind)


def trial_of(ctx: RunContext, answer: Answer) -> Trial | None:
    """None too after a takeover or a fallback, which say nothing about the depth."""
    if ctx.tried is None or (ctx.models and answer.mode != "model"):
        return None
    kind, depth, began = ctx.tried
    supported = sum(claim.verdict == "supported" for claim in answer.claims)
    return Trial(
        user_id=ctx.job.user_id,
        kind=kind,
        depth=depth,
        supported=supported / max(1, len(answer.claims) + answer.left_out),
        seconds=(datetime.now(UTC) - began).total_seconds(),
        tokens=ctx.job.meter.usage().total_tokens,
    )
