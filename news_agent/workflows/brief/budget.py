"""Keep back enough of the token budget to write and check the brief."""

from news_agent.workflows.steps.deps import Deps


def can_spend_more(deps: Deps) -> bool:
    settings = deps.settings
    one_draft = settings.brief_context_tokens + settings.brief_tokens
    return deps.job.meter.tokens_left > 2 * one_draft
