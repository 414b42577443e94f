"""Split a question into its parts, and make search queries of their keywords."""

import re

from news_agent.no_model.periods import without_periods
from news_agent.retrieval.queries import asks_for_any_news, shortened
from news_agent.text.dates import CALENDAR_WORDS
from news_agent.text.language import detect_language
from news_agent.text.sentences import sentences_of
from news_agent.text.urls import find_urls, without_markup, without_urls
from news_agent.text.words import fold, stop_words

POLITELY = (
    r"(?:(?:please|now|ok(?:ay)?|and|also|then|so|great|thanks|(?:can|could|would|will) you"
    r"|let['’]?s)[,.! ]+){0,6}"
)
"""A pattern for what may come before a request."""

_MOST_KEYWORDS = 30
_MOST_PARTS = 3
_MOST_CHARS = 2000
# How people ask for news, as opposed to what they ask about.
_ASKING = frozenset(
    """news latest recent recently headlines stories update updates developments happened happening
    happens happen going tell give show know need want like please explain describe summarise
    summarize summary overview background briefing recap rundown timeline compare compared vs versus
    search find fetch catch walk anything something currently now lately whats approximately roughly
    exactly actually really regarding article articles according quick hi hey hello thanks ok
    noticias ultimas paso actualites nouvelles nachrichten notizie nieuws новости""".split()
)
# Topics in their own right ("New York"), except in "what is new?" or "what happened in March?".
_VAGUE = CALENDAR_WORDS | {"new", "big", "important", "events"}
_READING = frozenset(
    """scrape read open visit check look see get go say says page site website link url story text
    content tldr front homepage headline main top points lee leer resume lis lire lies""".split()
)
_DOCUMENTS = frozenset(
    """document documents doc docs file files pdf memo report note notes paper attached attachment
    upload uploaded key findings""".split()
)
_WORD = re.compile(r"[^\s,;:!?¿¡()\[\]{}<>\"“”«»„…—/|*`。、，？！؟]+(?:,\d{3}\S*)?")
_QUESTION_WORD = r"(?:what|who|which|when|where|why|how)"
_ASKS = re.compile(rf"\b{_QUESTION_WORD}|[?？؟]", re.IGNORECASE)
_CLAUSE_END = re.compile(
    rf"(?<=[?？؟;])\s*|(?<=[a-z]{{3}}\.) | \+ | (?=\()|,? (?:and|also|plus),? (?={_QUESTION_WORD})"
)
_AGAINST = re.compile(r" (?:vs\.?|versus|next to|compared? (?:to|with)) ", re.IGNORECASE)


def keywords(question: str) -> list[str]:
    """List the words that say what a question is about, as written. None for "any news today?"."""
    text = without_periods(without_markup(question[-_MOST_CHARS:]))
    skipped = stop_words(detect_language(text)) | _ASKING
    found: dict[str, str] = {}
    follows_name = False
    for token in _WORD.findall(text):
        word = re.sub(r"['’]s$", "", token.strip(".'‘’-–_#"))
        is_acronym = len(word) > 1 and word.isupper() and not text.isupper()
        ends_name = follows_name and word == "News"
        is_kept = any(map(str.isalnum, word)) and (fold(word) not in skipped or is_acronym)
        if is_kept or ends_name:
            found.setdefault(fold(word), word)
        follows_name = is_kept and token.istitle() and token[-1].isalpha()
    is_vague = asks_for_any_news(" ".join(found.keys() - _VAGUE))
    return [] if is_vague else list(found.values())[:_MOST_KEYWORDS]


def asks_only_to_read(message: str) -> bool:
    """Whether a message has addresses and no question beside them, as in "summarise this page"."""
    beside = map(fold, keywords(without_urls(message)))
    return bool(find_urls(message)) and _READING.issuperset(beside)


def document_question(message: str) -> str:
    """Return a message about the user's documents, or nothing if it only asks to read them."""
    return "" if (_READING | _DOCUMENTS).issuperset(map(fold, keywords(message))) else message


def parts_of(question: str) -> list[str]:
    """Split a message into the clauses that ask something, or the things that it compares."""
    sentences = sentences_of(question[-_MOST_CHARS:])
    clauses = [clause for one in sentences for clause in _CLAUSE_END.split(one)]
    sides = [side for one in clauses if _AGAINST.search(one) for side in _AGAINST.split(one)]
    parts = [one for one in sides or filter(_ASKS.search, clauses) if keywords(one)]
    return parts[-_MOST_PARTS:] or [question]


def rule_queries(question: str) -> list[str]:
    """Make a query of a whole question, and one of each part that can be searched for alone."""
    question = without_urls(question)
    whole = keywords(question)
    parts = [found for part in parts_of(question) if len(found := keywords(part)) > 1]
    # After a long preamble, "when is it due?" would find nothing alone.
    stand_alone = len(parts) > 1 and 2 * sum(map(len, parts)) > len(whole)
    queries = [whole, *(parts if stand_alone else ())][:_MOST_PARTS]
    return list(dict.fromkeys(shortened(" ".join(query)) or "top news" for query in queries))
