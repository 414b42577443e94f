"""A brief without a model: cited extracts, organised by sub-question."""

from collections.abc import Sequence
from datetime import date

from news_agent.briefs.aspects import about, heading_for
from news_agent.briefs.directions import Directions
from news_agent.briefs.sections import heading, title
from news_agent.briefs.state import BriefState
from news_agent.checking import CheckedText
from news_agent.evidence.documents import Document
from news_agent.evidence.extracts import Extract, extract_answer
from news_agent.evidence.filtering import inert
from news_agent.evidence.phrases import phrase
from news_agent.evidence.sentences import sentences_of
from news_agent.graph.quoting import quoted

_SUMMARY_WORDS = 90
_FINDING_WORDS = 130


def digest(state: BriefState, directions: Directions, today: date) -> CheckedText:
    language, evidence = state.language, state.evidence
    used: set[str] = set()

    def best(question: str, documents: Sequence[Document], words: int) -> list[Extract]:
        unused = [_without(document, used, directions) for document in documents]
        extracts = extract_answer(
            question, unused, today=today, named=True, words=int(words * directions.length)
        )
        used.update(extract.text for extract in extracts)
        return extracts

    summary = best(" ".join([state.topic, *directions.focus]), evidence, _SUMMARY_WORDS)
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
    for question, documents in sections.items():
        label = heading_for(question, state.topic)
        if not directions.rules_out(label) and (found := best(question, documents, _FINDING_WORDS)):
            parts += [f"### {inert(label)}\n\n", quoted(found, evidence, language), "\n"]
    return CheckedText.join(*parts)


def _without(document: Document, used: set[str], directions: Directions) -> Document:
    kept = (
        sentence
        for sentence in sentences_of(document.text)
        if not any(sentence in text or text in sentence for text in used)
        and not directions.rules_out(sentence)
    )
    return document.with_text("\n\n".join(kept))
