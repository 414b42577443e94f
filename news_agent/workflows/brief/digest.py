"""Write a brief without a model: cited extracts, organised by sub-question."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from news_agent.checking import CheckedText
from news_agent.no_model.aspects import (
    LATEST,
    about,
    aspects_of,
    belongs,
    core_of,
    heading_for,
    is_selective,
    subject_of,
)
from news_agent.no_model.differences import with_other_sides
from news_agent.no_model.directions import Directions
from news_agent.no_model.extracts import Extract, extract_answer, repeats
from news_agent.no_model.matches import covers
from news_agent.no_model.queries import keywords
from news_agent.no_model.quotes import quoted
from news_agent.retrieval.documents import Document
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.text.words import term_set, terms
from news_agent.workflows.brief.sections import heading, title
from news_agent.workflows.brief.state import BriefState
from news_common.text import one_line

_SUMMARY_WORDS = 90
_FINDING_WORDS = 110


def digest(state: BriefState, directions: Directions, today: date) -> CheckedText:
    language = state.language
    evidence = [one for one in state.evidence if not directions.rules_out_report(one)]
    used: list[frozenset[str]] = []
    disputed: list[Extract] = []

    def best(question: str, documents: Sequence[Document], words: int) -> list[Extract]:
        def fits(sentence: str) -> bool:
            new = frozenset(terms(sentence))
            return (
                belongs(sentence, question, state.topic)
                and not any(repeats(new, said) for said in used)
                and not directions.rules_out(sentence)
            )

        extracts = extract_answer(
            subject_of(question, state.topic),
            documents,
            today=today,
            named=True,
            words=int(words * directions.length),
            fits=fits,
        )
        sides = (side for side in with_other_sides(extracts, evidence) if side not in disputed)
        extracts = [side for side in sides if not directions.rules_out(side.text)]
        disputed.extend(extract for extract in extracts if extract.disputed)
        used.extend(frozenset(terms(extract.text)) for extract in extracts)
        return extracts

    core = core_of(state.topic)
    subject = term_set(" ".join(keywords(core)))
    on_topic = [one for one in evidence if covers(core, [one], today=today)] or evidence
    # The user's documents have no date, and would lose to the news in any section that they shared.
    own = [
        one
        for one in evidence
        if one.source.document_id and not term_set(one.text).isdisjoint(subject)
    ]
    leading = _newest([one for one in on_topic if one not in own], 30)
    leading += [one for one in on_topic if one in own]
    summary = best(" ".join([core, *directions.focus]), leading, _SUMMARY_WORDS)
    parts: list[CheckedText | str] = [
        f"{title(state.topic)}*{phrase('digest', language)}*\n\n",
        heading("executive_summary", language),
        quoted(summary, evidence, language),
        "\n" + heading("key_findings", language),
    ]
    for document in own:
        if extracts := best(core, [document], _FINDING_WORDS):
            label = escape_markdown(one_line(document.source.title, 200))
            parts += [f"### {label}\n\n", quoted(extracts, evidence, language), "\n"]
    sections = {about(state.topic, side): evidence for side in directions.sections} | {
        finding.question: [d for d in evidence if d.source.id in finding.source_ids]
        for finding in state.findings
    }
    if (latest := about(state.topic, LATEST)) in sections:
        sections[latest] = _newest([one for one in sections[latest] if one in on_topic], 7)
    # Those that only some sentences fit choose first; the others take what is left.
    found = {
        question: best(question, sections[question], _FINDING_WORDS)
        for question in sorted(sections, key=lambda text: not is_selective(text, state.topic))
        if not directions.rules_out(heading_for(question, state.topic))
    }
    for question in filter(found.get, sections):
        label = escape_markdown(heading_for(question, state.topic))
        parts += [f"### {label}\n\n", quoted(found[question], evidence, language), "\n"]
    if disputed:
        parts += [heading("disagreements", language), quoted(disputed, evidence, language)]
    return CheckedText.join(*parts)


def quotable(
    question: str, topic: str, chosen: list[Document], found: Sequence[Document], today: date
) -> list[Document]:
    """Keep, of the pages `chosen` for a sub-question, those from which a digest could quote."""
    subject = subject_of(question, topic)
    if not covers(subject, found, today=today):
        return []
    if question not in aspects_of(topic):
        return [document for document in chosen if belongs(document.text, question, topic)]
    fits = partial(belongs, question=question, topic=topic)
    return chosen if extract_answer(subject, chosen, today=today, named=True, fits=fits) else []


def unquoted(state: BriefState, steering: list[str]) -> list[str]:
    """Name the sub-questions on which the digest quotes nothing, unless the user ruled them out."""
    directions, topic = Directions.read(state.changes(steering)), state.topic
    told = [claim.text for claim in state.checked.claims] if state.checked else []
    return [
        one.question
        for one in state.findings
        if not (one.status == "found" and any(belongs(text, one.question, topic) for text in told))
        and not directions.rules_out(heading_for(one.question, topic))
    ]


def unfollowed(state: BriefState, steering: list[str]) -> list[str]:
    """Say, of each thing asked of this version that a digest cannot do, that it needs a model."""
    asked = [*(state.earlier.requests[-1:] if state.earlier else ()), *steering]
    return [
        phrase("not_done", state.language, request=escape_markdown(one_line(clause, 120)))
        for clause in Directions.read(asked).unfollowed
    ]


def _newest(documents: Sequence[Document], days: int) -> list[Document]:
    """Keep those published within so many days of the last one, or all if none has a date."""
    dated = [(d.source.published, d) for d in documents if d.source.published]
    last = max((when for when, _ in dated), default=None)
    return [d for when, d in dated if last and (last - when).days <= days] or list(documents)
