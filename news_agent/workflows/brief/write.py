"""`write_node` and `check_node`: a draft, strictly checked, or a digest without a model."""

from collections.abc import Sequence

from langgraph.runtime import Runtime

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.models import Message
from news_agent.no_model.directions import Directions
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.text.marks import without_marks
from news_agent.text.phrases import phrase
from news_agent.workflows.brief.digest import digest
from news_agent.workflows.brief.state import BriefState
from news_agent.workflows.steps.ask import listed, prompt
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.finish import tally
from news_agent.workflows.steps.gather import counted
from news_agent.workflows.steps.write import (
    CITING_RULES,
    Assignment,
    finish_checks,
    house_rules,
    sources_for_prompt,
    write,
)

NAME = "write_node"
CHECK = "check_node"

_PROMPT = """\
You write research briefs in Markdown. Your reader is busy, will act on the brief, and will sign it.

If the user asks for a length or a form, give exactly that and nothing else. Otherwise write 400 \
to 800 words, with this structure:
# A short, plain title that names the subject
## {executive_summary}
Three to five sentences: the answer first, and then why it matters.
## {key_findings}
A ### heading for each finding, the most important first, then short paragraphs, bullets, or a \
table for a comparison. Give the specifics, and say each thing once.
## {disagreements}
Each real conflict between sources, or one sentence saying that they agree.
## {knowledge_gaps}
Up to three things that the reader needs and the sources leave open.

If the request assumes something that the sources contradict, say so first.

"""

_REWRITING = """\
Write the whole of the new version. Change only what is asked for below, and copy every other \
sentence exactly, with its citations. Remove what rests only on a source that is no longer given. \
Say nothing about what you changed."""

_EDITS_NEED_A_MODEL = (
    "Revising an edited brief needs a model: a new digest of extracts would lose the edits. "
    "The edited version stands."
)


async def write_draft(state: BriefState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    steering = await deps.job.steering.messages()
    deps.stream.retract()
    written = await write(
        deps,
        lambda shown: _messages(state, deps, shown, steering),
        _assignment(state),
        step="write",
        max_tokens=deps.settings.brief_tokens,
    )
    update: Update = {"steering_heard": len(steering), "feedback": [], "draft": None}
    if written:
        deps.stream.report(NAME, f"Wrote a draft from {counted(len(state.evidence), 'source')}.")
        return update | {"mode": "model", "draft": written.text, "cut_off": written.cut_off}
    if state.mode == "model" and len(steering) == state.steering_heard:
        deps.stream.report(NAME, "The rewrite failed, so the earlier draft stands.")
        return update
    if state.earlier and state.earlier.edited:
        raise NewsAgentError(ErrorCode.MODEL_UNAVAILABLE, _EDITS_NEED_A_MODEL)
    deps.stream.report(NAME, "Made a digest of extracts, with no model.")
    checked = digest(state, Directions.read(state.changes(steering)), deps.today)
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
        checked = await finish_checks(deps, state.draft, _assignment(state))
    assert checked is not None
    deps.stream.report(CHECK, tally(checked))
    return {"checked": checked, "draft": None}


def _assignment(state: BriefState) -> Assignment:
    return Assignment(
        evidence=state.evidence, question=state.topic, language=state.language, strict=True
    )


def _messages(
    state: BriefState, deps: Deps, shown: Sequence[Document], steering: list[str]
) -> list[Message]:
    keys = ("executive_summary", "key_findings", "disagreements", "knowledge_gaps")
    structure = _PROMPT.format(**{key: phrase(key, state.language) for key in keys})
    extra = ["The file that the user asks for is made for you."] if state.files else []
    rules = house_rules(deps, state.language, [*extra, *state.additions.instructions.values()])
    last = state.checked.body if state.checked else state.earlier.text if state.earlier else ""
    first, *changes = state.requests(deps.request.query, steering)
    asks = {
        "What was researched": [one.question for one in state.findings if one.status == "found"],
        "The user first asked": [] if first == state.topic else [first],
        "The user then asked, the newest last": changes,
        "Mend these faults of the last version": state.feedback,
    }
    return prompt(
        f"{structure}{CITING_RULES}\n\n{rules}",
        sources_for_prompt(shown)
        # It has been filtered already, and its citations must stay as they are.
        + (
            f"<last_version>\n{without_marks(last)}\n</last_version>\n{_REWRITING}\n\n"
            if last
            else ""
        )
        + f"{listed(asks)}<question>{escape_for_prompt(state.topic)}</question>",
    )
