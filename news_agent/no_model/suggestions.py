"""What to ask next, from the names that the sources keep returning to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from news_agent.retrieval.boilerplate import is_boilerplate, without_dateline
from news_agent.retrieval.documents import Document
from news_agent.retrieval.queries import keywords
from news_agent.retrieval.questions import split_follow_up
from news_agent.text.names import find_names
from news_agent.text.phrases import phrase
from news_agent.text.sentences import split_sentences
from news_agent.text.vocabulary import COMMONPLACE, TITLES
from news_agent.text.words import terms

_TEMPLATES = ("ask_latest", "ask_background", "ask_latest")
_SOURCES = 3
_ROLES = frozenset(terms("president minister director secretary chief governor gov sen rep dr mr"))
_OPENING_CHARS = 1000
_LONGEST_ACRONYM = 5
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
            if in_title or mentions > 1:
                scores[name] += (min(mentions, 4) + 2 * in_title + (" " in name)) / place**2
    used = set(terms(question)).union(*(terms(one.source.publisher) for one in public))
    topics: list[str] = []
    names = sorted(scores, key=lambda name: -scores[name])
    for name in names:
        if used.isdisjoint(name_terms := terms(name)) and name_terms:
            used.update(name_terms)
            topics.append(name)
    found = [
        phrase(key, language, topic=topic) for key, topic in zip(_TEMPLATES, topics, strict=False)
    ]
    if documents and not found:
        return _about_the_subject(question, names, language)
    return found


def _about_the_subject(question: str, in_sources: list[str], language: str) -> list[str]:
    own = (name.text for name in find_names(split_follow_up(question)[0]))
    subject = next(chain(own, in_sources), " ".join(keywords(question)[:4]))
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
        sentence = without_dateline(sentence)
        for name in find_names(sentence):
            bare = _without_role(name.text)
            is_nickname = sentence[: name.start].endswith(('"', "“"))
            # "Category 4".
            is_cut = sentence[name.end : name.end + 2].strip().isdigit() or _is_partial(bare, text)
            if 3 < len(bare) <= _LONGEST_NAME and not (is_nickname or is_cut):
                subjects.append(bare)
    return subjects


def _without_role(name: str) -> str:
    parts = name.split()
    roles = [at for at, part in enumerate(parts) if not TITLES.isdisjoint(terms(part))]
    # "Stephen King" and "Mexico City" end in such a word.
    after = parts[roles[-1] + 1 :] if roles else []
    return " ".join(after) if len(after) > 1 and after[0].istitle() else name


def _is_partial(name: str, text: str) -> bool:
    last = name.rpartition(" ")[2]
    is_adjective = name.endswith(("ian", "ese", "ish", "can", "ean", "ic"))
    is_role = not _ROLES.isdisjoint(terms(last))
    is_a_word = last == name and (
        name.lower() in text.split() or (COMMONPLACE | TITLES).issuperset(terms(name))
    )
    is_a_dateline = name.isupper() and len(name) > _LONGEST_ACRONYM
    return is_adjective or is_role or is_a_word or is_a_dateline or len(last) == 1
