"""Reply to a chat turn without a model: quotations from the evidence, or a fixed sentence."""

from collections.abc import Sequence
from datetime import date

from news_agent.checking import CheckedText
from news_agent.contract.answers import Outcome
from news_agent.contract.records import Turn
from news_agent.no_model.differences import with_other_sides
from news_agent.no_model.extracts import Extract, best_extracts
from news_agent.no_model.matches import Match, covers
from news_agent.no_model.quotes import quoted
from news_agent.no_model.routing import NEEDS_MODEL
from news_agent.no_model.small_talk import follow_up_kind, sentences_wanted
from news_agent.retrieval.decision import Decision
from news_agent.retrieval.documents import Document
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase


def can_answer(question: str, evidence: Sequence[Document], today: date) -> bool:
    """Tell whether the evidence will do, or an earlier period should be searched too."""
    return covers(question, evidence, today=today)


def reply_to(
    message: str,
    decision: Decision,
    evidence: Sequence[Document],
    turns: Sequence[Turn],
    today: date,
) -> tuple[CheckedText, Outcome]:
    """Quote the evidence, saying so if it only comes close, or say why there is no answer."""
    language = decision.language
    if decision.task in ("plain", "app_prompt"):
        # Front ends ask for a title in this way.
        return CheckedText.join("News"), "answered"
    if decision.reason == NEEDS_MODEL:
        return CheckedText.join(phrase("needs_model", language)), "partial"
    if decision.task == "small_talk":
        return CheckedText.join(phrase("greeting", language)), "answered"
    articles = [document for document in evidence if not document.headlines]
    if decision.task == "follow_up" and turns and follow_up_kind(message):
        extracts, is_full = _recap(articles, turns[-1].text)[: sentences_wanted(message)], True
    else:
        is_named = bool(decision.urls) or not decision.question
        match = Match.of(decision.question, articles, None if is_named else today)
        extracts = best_extracts(match) if is_named or match.on_the_subject(today) else []
        extracts, is_full = with_other_sides(extracts, articles), match.is_full
    if extracts:
        label = phrase("extracts" if is_full else "closest", language)
        text = CheckedText.join(f"{label}\n\n", quoted(extracts, articles, language))
        return text, "answered" if is_full else "partial"
    if len(articles) < len(evidence):
        return CheckedText.join(), "answered"
    return CheckedText.join(phrase("nothing_found", language)), "nothing_found"


def _recap(articles: Sequence[Document], told: str) -> list[Extract]:
    """Quote again what the last answer quoted, or else how its sources open."""
    match = Match.of("", articles, None)
    again = best_extracts(match, fits=lambda text: escape_markdown(text) in told)
    return sorted(again, key=lambda x: told.index(escape_markdown(x.text))) or best_extracts(match)
