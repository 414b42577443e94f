"""A chat turn's reply without a model: quotations from the evidence, or a fixed sentence."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from news_agent.checking import CheckedText
from news_agent.contract.answers import Outcome
from news_agent.contract.records import Turn
from news_agent.no_model.extracts import covers, extract_answer
from news_agent.no_model.quotes import quoted
from news_agent.no_model.small_talk import follow_up_kind, sentences_wanted
from news_agent.no_model.subjects import unmentioned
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
    language = decision.language
    if decision.task in ("plain", "app_prompt"):
        # Front ends ask for a title in this way.
        return CheckedText.join("News"), "answered"
    if decision.task == "small_talk":
        return CheckedText.join(phrase("greeting", language)), "answered"
    articles = [document for document in evidence if not document.headlines]
    recap = decision.task == "follow_up" and follow_up_kind(message) is not None
    question = "" if recap else decision.question
    extract = partial(extract_answer, question, articles, today=today)
    if recap:
        told = turns[-1].text
        extracts = extract(named=True, fits=lambda text: escape_markdown(text) in told)
        extracts = (extracts or extract(named=True))[: sentences_wanted(message)]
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
        return checked, "partial" if missing else "answered"
    if len(articles) < len(evidence):
        return CheckedText.join(), "answered"
    return CheckedText.join(phrase("nothing_found", language)), "nothing_found"
