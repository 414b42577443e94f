"""Search queries: made by rule from a question, or cleaned from a model's."""

import re
from collections.abc import Iterable

from news_agent.retrieval.periods import without_periods
from news_agent.text.language import detect_language
from news_agent.text.urls import without_markup, without_urls
from news_agent.text.vocabulary import POLITELY
from news_agent.text.words import fold, stop_words, terms
from news_common.text import storable

_LONGEST_QUERY = 300
_MOST_KEYWORDS = 30
_TOP_NEWS = "top news"
# How people ask for news, as opposed to what they ask about.
_ASKING = """news latest recent recently headlines headline stories update updates developments
    happened happening happens happen going tell give show know please explain describe summarise
    summarize summary overview background briefing search find anything something currently now
    lately whats approximately roughly exactly regarding noticias ultimas ultimo paso pasa pasado
    pasando ocurrio dime actualites actualite nouvelles dernieres passe nachrichten neues
    neuigkeiten passiert notizie ultime successo aconteceu nieuws laatste новости последние"""
_ASKING_WORDS = frozenset(_ASKING.split())
# Topics in their own right ("New York", "World Cup"), except in "what's new in the world?".
_VAGUE = "top new main major big biggest important breaking current world events story catch"
_VAGUE_WORDS = frozenset(_VAGUE.split())
_ANY_NEWS = frozenset(
    terms("news headlines stories top main major breaking latest today world international")
)
_WORD = re.compile(r"[^\s,;:!?¿¡()\[\]{}<>\"“”«»„…—/|*`。、，？！؟]+(?:,\d{3}\S*)?")
_LIST_MARKER = re.compile(r"^(?:[-*•]|\d{1,2}[.)]|(?:search )?query ?\d?:)\s+", re.IGNORECASE)
_OPERATOR = re.compile(r"\b(?:site|inurl|intitle|filetype|after|before):\S*|\b(?:AND|OR)\b")
_THE_TEXT = r"(?:the|this|that|your) (?:brief|article|page)"
_REFERS_TO_TEXT = re.compile(
    rf"\b(?:{_THE_TEXT} (?:say|mention|cover)s?|(?:according to|in) {_THE_TEXT}(?! ?\w))\b", re.I
)
_GREETING = (
    r"(?:hi|hello|hey|hiya|yo|good (?:morning|afternoon|evening)|thanks|thank you|ok(?:ay)?|great"
    r"|cool|sorry|(?:quick|one more|another) question|hola|bonjour|hallo|ciao)(?: there| again)?"
)
_A_REPORT = (
    r"(?:(?:quick|short|brief|full|detailed|little) )*(?:run-?down|recap|round-?up|low-?down|primer"
    r"|deep[ -]dive|explainer|digest|gist|scoop|timeline|snapshot|sense|idea|info(?:rmation)?)"
)
_COURTESY = re.compile(
    rf"^(?:{_GREETING}[,.!:]+ )+|^(?:hi|hello|hey) (?=(?-i:[a-z]))"
    rf"|\b(?:(?:an?|the|some) )?{_A_REPORT} (?:on|of|about|into)\b"
    rf"|^{POLITELY}(?:analy[sz]e|investigate|fetch|look (?:up|into)|help me(?: to)? understand)\b"
    r"|\b(?:(?:\d\d?|some|a few) )?(?:articles|reports|coverage) (?:on|about)\b"
    r"|\b(?:catch|fill|clue|bring|get|keep|walk|talk|take|brief) (?:me|us)"
    r"(?: (?:up to (?:speed|date)|up|in|through|posted))?\b"
    r"|^(?:i(?:['’]?m| am| was) (?:curious|wondering|interested)|i(?:['’]?d like| want| need) to"
    r" (?:know|hear|learn|understand|read)(?: more)?|(?:do|have) you (?:know|heard))\b"
    r"|(?<=[,.?!]) (?:many )?(?:thanks|thank you|cheers|thx)(?: a lot| in advance| so much)?\W*$"
    r"|,? (?:briefly|in (?:brief|short|detail|a nutshell|(?:plain|simple) \w+|bullet points"
    r"|\w+ (?:sentences?|bullets|words|paragraphs?))|as an? (?:pdf|table|list|deck|spreadsheet))"
    r"(?=(?:,? please)?\W*$)",
    re.IGNORECASE,
)
_CJK_ASKING = re.compile(
    "最新|新闻|消息|今天|发生了?|为什么|什么|关于|ニュース|について|教えて|ですか|今日"
)


def asks_for_any_news(query: str) -> bool:
    """Whether a query has no subject, as "top news" has none. Every report matches it."""
    return _ANY_NEWS.issuperset(terms(query))


def keywords(question: str) -> list[str]:
    """The words that say what a question is about, as written. Empty for "any news today?"."""
    skipped = stop_words(detect_language(question)) | _ASKING_WORDS
    text = _CJK_ASKING.sub(" ", without_periods(without_courtesies(without_markup(question))))
    text = _REFERS_TO_TEXT.sub(" ", text)
    found: dict[str, str] = {}
    for number, token in enumerate(_WORD.findall(text)):
        word = re.sub(r"['’]s$", "", token.strip(".'‘’-–_#"))
        folded = fold(word)
        is_acronym = len(word) > 1 and word.isupper() and not text.isupper()
        # "Fox News"; "Latest News" is no name, since nothing comes before it.
        ends_name = word == "News" and number and found and list(found.values())[-1].istitle()
        if any(map(str.isalnum, word)) and (folded not in skipped or is_acronym or ends_name):
            found.setdefault(folded, word)
        if len(found) == _MOST_KEYWORDS:
            break
    if _VAGUE_WORDS.issuperset(found):
        return []
    is_digest = re.search(r"\b(?:news|headlines|stories|developments|what.s new)\b", text, re.I)
    return [word for word in found.values() if not (is_digest and word in _VAGUE_WORDS)]


def without_courtesies(question: str) -> str:
    """Greetings, thanks, and ways to ask for a report or to shape it: none is its subject."""
    return _COURTESY.sub("", question).strip() or question


def refers_to_text(question: str) -> bool:
    """As in "What does the brief say about wages?"."""
    return _REFERS_TO_TEXT.search(question) is not None


def rule_queries(question: str) -> list[str]:
    """Queries for a whole question, as `resolve_question` gives it."""
    return [_shortened(" ".join(keywords(without_urls(question)))) or _TOP_NEWS]


def clean_queries(
    queries: Iterable[str], question: str, *, already: Iterable[str] = (), limit: int = 3
) -> list[str]:
    """A model's queries without markup, operators, addresses, or repeats of `already`."""
    # A weak model may give "latest" alone, which would find anything.
    needs_subject = bool(keywords(question))
    seen = {frozenset(terms(query)) for query in already}
    cleaned: list[str] = []
    for query in queries:
        text = _LIST_MARKER.sub("", storable(query[: 4 * _LONGEST_QUERY]).strip())
        text = without_urls(_OPERATOR.sub(" ", text))
        text = _shortened(re.sub(r"[\"“”`*<>{}\[\]()|\x00-\x1f]", " ", text))
        key = frozenset(terms(text))
        if key and key not in seen and len(cleaned) < limit:
            if needs_subject and not keywords(text):
                continue
            seen.add(key)
            cleaned.append(text)
    return cleaned


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    if len(line) <= _LONGEST_QUERY:
        return line
    return line[: _LONGEST_QUERY + 1].rpartition(" ")[0] or line[:_LONGEST_QUERY]
