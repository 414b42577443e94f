"""A brief without a model: cited extracts, organised by sub-question."""

from collections.abc import Callable, Sequence
from datetime import date

from news_agent.briefs.aspects import LATEST, about, belongs, heading_for, is_selective, subject_of
from news_agent.briefs.directions import Directions
from news_agent.briefs.sections import heading, title
from news_agent.briefs.state import BriefState
from news_agent.checking import CheckedText
from news_agent.evidence.boilerplate import is_round_up
from news_agent.evidence.documents import Document
from news_agent.evidence.extracts import Extract, extract_answer, repeats
from news_agent.evidence.filtering import inert
from news_agent.evidence.phrases import phrase
from news_agent.evidence.questions import parse_question
from news_agent.evidence.sentences import sentences_of
from news_agent.evidence.words import terms
from news_agent.graph.quoting import quoted

_SUMMARY_WORDS = 90
_FINDING_WORDS = 110


def digest(state: BriefState, directions: Directions, today: date) -> CheckedText:
    language, evidence = state.language, state.evidence
    used: list[frozenset[str]] = []

    def best(question: str, documents: Sequence[Document], words: int) -> list[Extract]:
        def fits(sentence: str) -> bool:
            own = frozenset(terms(sentence))
            return (
                belongs(sentence, question, state.topic)
                and not any(repeats(own, said) for said in used)
                and not directions.rules_out(sentence)
            )

        subject = subject_of(question, state.topic)
        fitting = [_only(_without_other_items(one, subject), fits) for one in documents]
        extracts = extract_answer(
            subject,
            fitting,
            today=today,
            named=True,
            words=int(words * directions.length),
        )
        used.extend(frozenset(terms(extract.text)) for extract in extracts)
        return extracts

    summary = best(
        " ".join([state.topic, *directions.focus]), _newest(evidence, 30), _SUMMARY_WORDS
    )
    parts: list[CheckedText | str] = [
        f"{title(state.topic)}*{phrase('digest', language)}*\n\n",
        heading("executive_summary", language),
        quoted(summary, evidence, language),
        "\n" + heading("key_findings", language),
    ]
    sections = {about(state.topic, subject): evidence for subject in directions.focus} | {
        finding.question: [d for d in evidence if d.source.id in finding.source_ids]
        for finding in state.findings
    }
    if (latest := about(state.topic, LATEST)) in sections:
        sections[latest] = _newest(sections[latest], 7)
    # Those that only some sentences fit choose first; the others take what is left.
    found = {
        question: best(question, sections[question], _FINDING_WORDS)
        for question in sorted(sections, key=lambda text: not is_selective(text, state.topic))
        if not directions.rules_out(heading_for(question, state.topic))
    }
    for question in filter(found.get, sections):
        label = inert(heading_for(question, state.topic))
        parts += [f"### {label}\n\n", quoted(found[question], evidence, language), "\n"]
    return CheckedText.join(*parts)


def _without_other_items(document: Document, subject: str) -> Document:
    """Most of a round-up is on other stories."""
    if not is_round_up(document.source.title):
        return document
    asked = parse_question(subject)
    return _only(document, lambda text: not asked.weights or bool(asked.found_in(terms(text))))


def _only(document: Document, wanted: Callable[[str], bool]) -> Document:
    return document.with_text("\n\n".join(filter(wanted, sentences_of(document.text))))


def _newest(documents: Sequence[Document], days: int) -> list[Document]:
    """Those published within so many days of the last one, or all if none has a date."""
    dated = [(d.source.published, d) for d in documents if d.source.published]
    last = max((when for when, _ in dated), default=None)
    return [d for when, d in dated if last and (last - when).days <= days] or list(documents)
