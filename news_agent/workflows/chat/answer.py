"""`llm_node`: write the answer, or quote it when there is no model to write it."""

from collections.abc import Sequence
from functools import partial

from langgraph.runtime import Runtime

from news_agent.checking import CheckedText
from news_agent.contract.answers import Mode
from news_agent.models import Message
from news_agent.no_model.extracts import extract_answer
from news_agent.no_model.small_talk import follow_up_kind, sentences_wanted
from news_agent.no_model.subjects import unmentioned
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.workflows.chat.files import export_reply
from news_agent.workflows.chat.state import Reply, State
from news_agent.workflows.steps.ask import prompt
from news_agent.workflows.steps.conversation import Conversation
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.quotes import quoted
from news_agent.workflows.steps.write import CITING_RULES, house_rules, sources_for_prompt, write

NAME = "llm_node"

_FROM_SOURCES = f"""\
You are a careful news analyst. Answer the question first, in short plain sentences.
{CITING_RULES}"""

_FROM_CONVERSATION = """\
You are a news assistant that searches the news and reads web pages on request. Nothing was \
searched for this message. Reply briefly from the conversation alone, and report no news of your \
own. Write no links and no citations."""


async def answer(state: State, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    try:
        reply = await _reply(state, deps)
        # The writer sees earlier answers, so it may repeat what was private in them.
        seen = (await Conversation.load(deps, state.memory)).turns if reply.draft else ()
        return {"reply": reply, "private": any(turn.private for turn in seen)}
    finally:
        deps.stream.writer_ended.set()


async def _reply(state: State, deps: Deps) -> Reply:
    decision, evidence = state.decision, state.evidence
    if decision.task == "research" and not evidence:
        return _nothing_found(state, "model" if deps.models else "extractive")
    if decision.task == "export":
        return await export_reply(deps, decision)
    conversation = await Conversation.load(deps, state.memory)

    def messages(shown: Sequence[Document]) -> list[Message]:
        rules = house_rules(deps, decision.language, list(state.additions.instructions.values()))
        asked = deps.request.query
        if shown and decision.question not in ("", asked) and not decision.urls:
            asked += f"\n(That is: {decision.question})"
        return prompt(
            f"{_FROM_SOURCES if shown else _FROM_CONVERSATION}\n{rules}",
            f"{conversation.for_prompt(private=True)}{sources_for_prompt(shown)}"
            f"<question>{escape_for_prompt(asked)}</question>",
        )

    written = await write(
        deps,
        messages,
        evidence,
        step="answer",
        max_tokens=deps.settings.answer_tokens,
        strict=deps.request.checking == "strict",
        check=decision.task != "plain",
    )
    if written:
        return Reply(mode="model", draft=written.text, cut_off=written.cut_off)
    return _extracts(state, deps, conversation)


def _extracts(state: State, deps: Deps, conversation: Conversation) -> Reply:
    decision, language = state.decision, state.decision.language
    if decision.task == "plain":
        # Front ends ask for a title in this way.
        return Reply(mode="extractive", checked=CheckedText.join("News"))
    if decision.task == "small_talk":
        return Reply(mode="extractive", checked=CheckedText.join(phrase("greeting", language)))
    articles = [document for document in state.evidence if not document.headlines]
    recap = decision.task == "follow_up" and follow_up_kind(deps.request.query) is not None
    question = "" if recap else decision.question
    extract = partial(extract_answer, question, articles, today=deps.today)
    if recap:
        told = conversation.turns[-1].text
        extracts = extract(named=True, fits=lambda text: escape_markdown(text) in told) or extract(
            named=True
        )
        extracts = extracts[: sentences_wanted(deps.request.query)]
    else:
        extracts = extract(named=bool(decision.urls))
    if extracts:
        label = f"{phrase('extracts', language)}\n\n"
        cited = {extract.source_id for extract in extracts}
        used = [one for one in articles if one.source.id in cited]
        missing = [] if decision.urls else unmentioned(question, used)
        caveat = phrase("unmentioned", language, names=escape_markdown(", ".join(missing)))
        checked = CheckedText.join(
            label, quoted(extracts, articles, language), f"\n*{caveat}*\n" if missing else ""
        )
        return Reply(
            mode="extractive", checked=checked, outcome="partial" if missing else "answered"
        )
    if len(articles) < len(state.evidence):
        return Reply(mode="extractive", checked=CheckedText.join())
    return _nothing_found(state, "extractive")


def _nothing_found(state: State, mode: Mode) -> Reply:
    text = CheckedText.join(phrase("nothing_found", state.decision.language))
    return Reply(mode=mode, checked=text, outcome="nothing_found")
