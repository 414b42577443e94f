"""What to ask next, from the names that the sources keep returning to."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from news_agent.evidence.boilerplate import is_boilerplate, without_dateline
from news_agent.evidence.documents import Document
from news_agent.evidence.names import find_names
from news_agent.evidence.phrases import phrase
from news_agent.evidence.queries import keywords
from news_agent.evidence.sentences import split_sentences
from news_agent.evidence.words import terms

_TEMPLATES = ("ask_latest", "ask_background", "ask_latest")
_SOURCES = 3
_ROLES = frozenset(terms("president minister director secretary chief governor gov sen rep dr mr"))
_OPENING_CHARS = 1000
_LONGEST_NAME = 50


def suggest_questions(
    question: str, documents: Sequence[Document], language: str = "en"
) -> list[str]:
    """Up to three questions, about names that `question` doesn't hold, or else its subject."""
    public = [document for document in documents if not document.private][:_SOURCES]
    scores: defaultdict[str, float] = defaultdict(float)
    for place, document in enumerate(public, 1):
        text = document.text[: 2 * _OPENING_CHARS]
        for name, count in Counter(_subjects(text)).items():
            in_title = name in document.source.title
            # A later "Norland" also speaks for the earlier "Norland Port Authority".
            mentions = max(count, text.count(name.rpartition(" ")[2]))
            scores[name] += (min(mentions, 4) + 2 * in_title + (" " in name)) / place**2
    used = set(terms(question)).union(*(terms(one.source.publisher) for one in public))
    topics: list[str] = []
    for name in sorted(scores, key=lambda name: -scores[name]):
        if used.isdisjoint(name_terms := terms(name)) and name_terms:
            used.update(name_terms)
            topics.append(name)
    found = [
        phrase(key, language, topic=topic) for key, topic in zip(_TEMPLATES, topics, strict=False)
    ]
    if documents and not found:
        return _about_the_subject(question, language)
    return found


def _about_the_subject(question: str, language: str) -> list[str]:
    names = find_names(question)
    subject = names[0].text if names else " ".join(keywords(question)[:4])
    asked = (phrase(key, language, topic=subject) for key in ("ask_background", "ask_latest"))
    return [one for one in asked if subject and one != question]


def _subjects(text: str) -> list[str]:
    """Names that can stand alone: not "Norlandic" in "Norlandic ports", nor a headline's words."""
    subjects = []
    for start, end in split_sentences(text):
        sentence = text[start:end]
        if start > _OPENING_CHARS:
            break
        if sentence.startswith(("#", "|")) or sentence[-1].isalnum() or is_boilerplate(sentence):
            continue
        for name in find_names(without_dateline(sentence)):
            is_adjective = name.text.endswith(("ian", "ese", "ish", "can", "ean", "ic"))
            is_role = not _ROLES.isdisjoint(terms(name.text)[-1:])
            stops_at_an_initial = name.text[-2:-1] == " "
            is_partial = is_adjective or is_role or stops_at_an_initial
            if 3 < len(name.text) <= _LONGEST_NAME and not is_partial:
                subjects.append(name.text)
    return subjects
