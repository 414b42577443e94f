"""Answer with the sources' own sentences, or not at all."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from news_agent.evidence.documents import Document
from news_agent.evidence.names import find_names
from news_agent.evidence.questions import Question, parse_question
from news_agent.evidence.relevance import Ranked, freshness, is_boilerplate, rank
from news_agent.evidence.words import count_words, terms


@dataclass(frozen=True)
class Extract:
    source_id: int
    text: str
    disputed: bool = False


def covers(question: str, documents: Sequence[Document], *, today: date) -> bool:
    asked = parse_question(question)
    return any(one.coverage > 0.4 or not asked.weights for one in rank(asked, documents, today))


def extract_answer(
    question: str,
    documents: Sequence[Document],
    *,
    today: date,
    named: bool = False,
    words: int = 150,
) -> list[Extract]:
    if not named and not covers(question, documents, today=today):
        return []
    ranked = rank(parse_question(question), documents, today)
    found = [
        (-score, one.document.source.id, s.text)
        for one in ranked
        for s, score in zip(one.sentences, one.scores)
    ]
    return [Extract(id, text) for _, id, text in sorted(found)[:4]]
