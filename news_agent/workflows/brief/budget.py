"""Keep back enough of the token budget to write and check the brief."""

from news_agent.workflows.steps.context import RunContext


def can_spend_more(ctx: RunContext) -> bool:
    settings = ctx.settings
    one_draft = settings.brief_context_tokens + settings.brief_tokens
    return ctx.job.meter.tokens_left > 2 * one_draft
