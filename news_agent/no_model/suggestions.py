"""Suggest what to ask next, from the names that the sources keep returning to."""

from collections import Counter
from collections.abc import Sequence

from news_agent.no_model.queries import keywords
from news_agent.retrieval.boilerplate import is_boilerplate
from news_agent.retrieval.documents import Document
from news_agent.text.names import find_names
from news_agent.text.phrases import phrase
from news_agent.text.sentences import sentences_of
from news_agent.text.words import term_set

_TEMPLATES = ("ask_latest", "ask_background", "ask_latest")
_SOURCES = 3
_OPENING_CHARS = 2000
_LONGEST_NAME = 3
_SUBJECT_WORDS = 4


def suggest_questions(
    question: str, documents: Sequence[Document], language: str = "en"
) -> list[str]:
    """Return up to three questions: about names that `question` lacks, or else its subject."""
    public = [document for document in documents if not document.private]
    subject_terms = term_set(" ".join(name.text for name in find_names(question)) or question)
    headlined = [one for one in public if subject_terms & term_set(one.source.title)]
    public = (headlined or public)[:_SOURCES]
    mentions = Counter(name for document in public for name in _names(document))
    used = set(term_set(question)).union(*(term_set(one.source.publisher) for one in public))
    topics = []
    for name, count in mentions.most_common():
        if count > 1 and (own := term_set(name)) and used.isdisjoint(own):
            used |= own
            topics.append(name)
    pairs = zip(_TEMPLATES, topics, strict=False)
    if found := [phrase(key, language, topic=topic) for key, topic in pairs]:
        return found
    named = [name.text for name in find_names(question)]
    subject = named[0] if named else " ".join(keywords(question)[:_SUBJECT_WORDS])
    asked = (phrase(key, language, topic=subject) for key in ("ask_background", "ask_latest"))
    return [one for one in asked if documents and subject and one != question]


def _names(document: Document) -> list[str]:
    """List each mention of a name that ends its phrase, unlike "Norlandic" in "Norlandic ports"."""
    found = []
    for sentence in sentences_of(document.text[:_OPENING_CHARS]):
        if not sentence.endswith(".") or is_boilerplate(sentence):
            continue
        for name in find_names(sentence):
            if sentence[name.end :].startswith(". "):
                continue  # An abbreviation, such as "Gov."
            following = sentence[name.end :].partition(" ")
            qualifies = not following[0] and term_set(following[2].partition(" ")[0])
            if (" " in name.text or not qualifies) and name.text.count(" ") < _LONGEST_NAME:
                found += [name.text] * (1 + (name.text in document.source.title))
    return found
