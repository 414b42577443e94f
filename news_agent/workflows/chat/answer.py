"""`llm_node`: write the answer, or quote it when there is no model to write it."""

from collections.abc import Sequence

from langgraph.runtime import Runtime
from pydantic import BaseModel

from news_agent.checking import CheckedText
from news_agent.models import Message
from news_agent.no_model.replies import reply_to
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.text.phrases import phrase
from news_agent.workflows.chat.files import hand_over_files
from news_agent.workflows.chat.state import State, Writing
from news_agent.workflows.steps.ask import ask, prompt
from news_agent.workflows.steps.conversation import Conversation, both_ends
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.write import CITING_RULES, house_rules, sources_for_prompt, write
from news_common.text import storable

NAME = "llm_node"
_APP_PROMPT_CHARS = 8000

_FROM_SOURCES = f"""\
You are a news analyst. Your reader is busy, will act on your answer, and may have to sign it.

The answer:
- Open with the answer itself, in a sentence or two. Then give what matters, the most important \
first. Write no preamble, no closing summary and no offer of more.
- Answer every part of the question, with the specifics: figures, names, dates and stated reasons.
- Fit the length to the question. A fact needs a sentence or two of context. An overview needs a \
few short paragraphs or bullets, and seldom a heading. Any length or shape that the user asks for \
comes first.
- Put a comparison of several figures or points in a Markdown table, with citations in each row.
- If the question assumes something that the sources contradict, say so first, and give the facts.

{CITING_RULES}"""

_BACKGROUND = """\
This question asks for background. Explain it clearly, from the sources where they help and \
otherwise from general knowledge, which takes no citation. Give no recent events or figures from \
memory."""

_FROM_CONVERSATION = """\
You are a news assistant that searches the news and reads web pages on request. You can also \
write briefs and give answers as files. You have no sources for this message. Reply briefly from \
the conversation alone, and report no news of your own. Write no links and no citations."""

_FOR_APPLICATION = """\
A chat application asks you to label or describe a transcript. Put exactly what it asks for, in \
the format that it asks for, in `reply`. Use only the transcript, and report no news of your own."""


class ApplicationReply(BaseModel):
    reply: str = ""


async def answer(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    try:
        writing = await _write(state, deps)
        # The writer sees earlier answers, so it may repeat what was private in them.
        is_private = writing.draft and (await Conversation.load(deps, state.memory)).is_private
        return {"reply": writing, "private": bool(is_private)}
    finally:
        deps.stream.writer_ended.set()


async def _write(state: State, deps: Deps) -> Writing:
    decision, evidence = state.decision, state.evidence
    if decision.task == "export":
        return await hand_over_files(deps, decision.files)
    if decision.task == "research" and not (evidence or decision.background):
        return Writing(
            mode="model" if deps.models else "extractive",
            checked=CheckedText.join(phrase("nothing_found", decision.language)),
            outcome="nothing_found",
        )
    conversation = await Conversation.load(deps, state.memory)
    if decision.task == "story" and (story := conversation.story):
        checked = story.text(decision.language)
        return Writing(mode=story.mode, checked=checked, timeline=story.timeline())
    if decision.task == "app_prompt":
        if text := await _reply_to_application(deps):
            return Writing(mode="model", checked=CheckedText.join(text))
    elif written := await write(
        deps,
        lambda shown: _messages(state, deps, conversation, shown),
        state.assignment(deps.request),
        step="answer",
        max_tokens=deps.settings.answer_tokens,
    ):
        return Writing(mode="model", draft=written.text, cut_off=written.cut_off)
    checked, outcome = reply_to(
        deps.request.query, decision, evidence, conversation.turns, deps.today
    )
    return Writing(mode="extractive", checked=checked, outcome=outcome)


def _messages(
    state: State, deps: Deps, conversation: Conversation, shown: Sequence[Document]
) -> list[Message]:
    decision = state.decision
    system = [_FROM_SOURCES if shown or decision.background else _FROM_CONVERSATION]
    if decision.background:
        system.append(_BACKGROUND)
    if decision.files:
        system.append("The file that the user asks for is made for you. Write only its content.")
    system.append(house_rules(deps, decision.language, list(state.additions.instructions.values())))
    asked = deps.request.query
    if shown and conversation.turns and decision.question not in ("", asked) and not decision.urls:
        asked += f"\n(That is: {decision.question})"
    return prompt(
        "\n\n".join(system),
        f"{conversation.for_prompt(private=True)}{sources_for_prompt(shown)}"
        f"<question>{escape_for_prompt(asked)}</question>",
    )


async def _reply_to_application(deps: Deps) -> str:
    request = deps.request
    asked = "\n\n".join(filter(None, (request.instructions, request.query)))
    messages = prompt(_FOR_APPLICATION, both_ends(asked, _APP_PROMPT_CHARS))
    found = await ask(deps, ApplicationReply, messages, step="answer")
    return storable(found.reply).strip() if found else ""
