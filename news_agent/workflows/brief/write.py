"""`write_node` and `check_node`: a draft, strictly checked, or a digest without a model."""

from collections.abc import Sequence

from langgraph.runtime import Runtime

from news_agent.models import Message
from news_agent.no_model.directions import Directions
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.text.phrases import phrase
from news_agent.workflows.brief.digest import digest
from news_agent.workflows.brief.state import BriefState
from news_agent.workflows.steps.ask import prompt
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import tally
from news_agent.workflows.steps.gather import counted
from news_agent.workflows.steps.write import (
    CITING_RULES,
    finish_checks,
    house_rules,
    sources_for_prompt,
    write,
)

NAME = "write_node"
CHECK = "check_node"

_PROMPT = """\
You write research briefs that an analyst will sign. Use Markdown, with this structure:
# A short title
## {executive_summary}
Three to five sentences.
## {key_findings}
A ### heading for each finding, then short paragraphs, bullets or a table.
## {disagreements}
Each conflict between sources, or one sentence saying that none was found.

Knowledge gaps and the sources are added for you.
"""


async def write_draft(state: BriefState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    steering = await deps.job.steering.messages()
    wishes = state.wishes(steering)
    deps.stream.retract()
    written = await write(
        deps,
        lambda shown: _messages(state, deps, shown, wishes),
        state.evidence,
        step="write",
        max_tokens=deps.settings.brief_tokens,
        strict=True,
    )
    update: Update = {"steering_heard": len(steering), "feedback": [], "draft": None}
    if written:
        deps.stream.report(NAME, f"Wrote a draft from {counted(len(state.evidence), 'source')}.")
        return update | {"mode": "model", "draft": written.text, "cut_off": written.cut_off}
    if state.mode == "model" and len(steering) == state.steering_heard:
        deps.stream.report(NAME, "The rewrite failed, so the earlier draft stands.")
        return update
    deps.stream.report(NAME, "Made a digest of extracts, with no model.")
    checked = digest(state, Directions.read(wishes), deps.today)
    spent = deps.models is not None and deps.job.meter.tokens_left < deps.settings.brief_tokens
    return update | {
        "mode": "extractive",
        "checked": checked,
        "cut_off": False,
        "short_of_budget": state.short_of_budget or spent,
    }


async def check_draft(state: BriefState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    checked = state.checked
    if state.draft is not None:
        checked = await finish_checks(deps, state.draft, state.evidence, strict=True)
    assert checked is not None
    deps.stream.report(CHECK, tally(checked))
    return {"checked": checked, "draft": None}


def _messages(
    state: BriefState, deps: Deps, shown: Sequence[Document], wishes: Sequence[str]
) -> list[Message]:
    keys = ("executive_summary", "key_findings", "disagreements")
    structure = _PROMPT.format(**{key: phrase(key, state.language) for key in keys})
    rules = house_rules(deps, state.language, list(state.additions.instructions.values()))
    last = state.checked.body if state.checked else state.earlier.text if state.earlier else ""
    parts = {
        "Cover these sub-questions": [f.question for f in state.findings if f.status == "found"],
        "The user asks": wishes,
        "Mend these faults of the last version": state.feedback,
    }
    asks = "".join(
        f"{title}:\n" + "".join(f"- {escape_for_prompt(item)}\n" for item in items) + "\n"
        for title, items in parts.items()
        if items
    )
    return prompt(
        f"{structure}{CITING_RULES}\n{rules}",
        sources_for_prompt(shown)
        # Already filtered, and its citations must stay as they are.
        + (f"The last version, to be rewritten:\n\n{last}\n\n" if last else "")
        + f"{asks}<question>{escape_for_prompt(state.topic)}</question>",
    )
