"""Reply to a chat turn without a model: quotations from the evidence, or a fixed sentence."""

from collections.abc import Sequence
from datetime import date

from news_agent.checking import CheckedText
from news_agent.contract.answers import Outcome
from news_agent.contract.records import Turn
from news_agent.no_model.corrections import read_correction
from news_agent.no_model.differences import with_other_sides
from news_agent.no_model.extracts import Extract, best_extracts
from news_agent.no_model.matches import Match, covers
from news_agent.no_model.queries import keywords
from news_agent.no_model.quotes import quoted
from news_agent.no_model.routing import NEEDS_MODEL
from news_agent.no_model.small_talk import follow_up_kind, sentences_wanted
from news_agent.retrieval.decision import Decision
from news_agent.retrieval.documents import Document
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.text.words import term_set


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
        if (own := _follow_up_terms(message, decision)) is not None and _are_old(extracts, turns):
            # What has the follow-up's own words may well answer it, though it was quoted before.
            if not any(own & term_set(extract.text) for extract in extracts):
                return _rest(match, articles, turns, language), "partial"
            kept = (x for x in extracts if own & term_set(x.text) or not _was_quoted(x.text, turns))
            extracts = with_other_sides(list(kept), articles)
    if extracts:
        label = phrase("extracts" if is_full else "closest", language)
        text = CheckedText.join(f"{label}\n\n", quoted(extracts, articles, language))
        return text, "answered" if is_full else "partial"
    if len(articles) < len(evidence):
        return CheckedText.join(), "answered"
    return CheckedText.join(phrase("nothing_found", language)), "nothing_found"


def _follow_up_terms(message: str, decision: Decision) -> frozenset[str] | None:
    """Give the terms of a message that was searched for with an earlier question's, else None."""
    # With nothing but "ignore CNN", the user asks for the earlier question again.
    asked = read_correction(message, []).rest
    if not asked or decision.urls or decision.question in message:
        return None
    return term_set(" ".join(keywords(asked)))


def _are_old(extracts: Sequence[Extract], turns: Sequence[Turn]) -> bool:
    return 2 * sum(_was_quoted(extract.text, turns) for extract in extracts) > len(extracts)


def _rest(
    match: Match, articles: Sequence[Document], turns: Sequence[Turn], language: str
) -> CheckedText:
    """Say that the closest passages have been given, and quote the next closest."""
    said = phrase("already_quoted", language)
    unquoted = best_extracts(match, fits=lambda text: not _was_quoted(text, turns))
    if extracts := with_other_sides(unquoted, articles):
        label = f"{said} {phrase('others', language)}\n\n"
        return CheckedText.join(label, quoted(extracts, articles, language))
    return CheckedText.join(said)


def _was_quoted(text: str, turns: Sequence[Turn]) -> bool:
    return any(escape_markdown(text) in turn.text for turn in turns)


def _recap(articles: Sequence[Document], told: str) -> list[Extract]:
    """Quote again what the last answer quoted, or else how its sources open."""
    match = Match.of("", articles, None)
    again = best_extracts(match, fits=lambda text: escape_markdown(text) in told)
    return sorted(again, key=lambda x: told.index(escape_markdown(x.text))) or best_extracts(match)
