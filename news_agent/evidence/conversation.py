"""What a message means in its conversation, by rule: for when no model decides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from news_agent.evidence.names import Name, find_names
from news_agent.evidence.periods import find_periods, without_periods
from news_agent.evidence.queries import keywords, refers_to_text
from news_agent.evidence.vocabulary import COUNTRIES, POLITELY
from news_agent.evidence.words import terms, words

_LONGEST_REMARK = 200
_LONGEST_QUESTION = 400
_REMEMBERED_QUESTIONS = 10
# Only the places of periods matter here, and from this day none lies in the future.
_FAR_FUTURE = date(2100, 12, 31)
_SMALL_TALK = re.compile(
    r"(?:(?:hi|hello|hey|hiya|howdy|yo|greetings|good (?:morning|afternoon|evening|night|day|job)"
    r"|thanks?(?: you)?(?: (?:so|very) much| a lot)?(?: for (?:that|this|(?:the|your) help))?"
    r"|many thanks|thx|ty|cheers|ok|okay|cool|great|nice|perfect|awesome|wow|lol|got it|i see|yes"
    r"|no|sure|sorry|please|there|again|bye|goodbye|see you(?: later)?|never ?mind|help|test"
    r"|that(?:'s| is| was) (?:all|great|(?:very )?(?:helpful|useful|interesting))|that helps"
    r"|how are you(?: doing)?(?: today)?|how's it going|what's up|(?:who|what) are you"
    r"|what can you do|what(?:'s| is) your name|how do you work|can you help(?: me)?"
    r"|nice to meet you|have a (?:nice|good) day|are you there"
    r"|hola|buenos dias|buenas(?: tardes| noches)?|(?:muchas )?gracias|adios|que tal|como estas"
    r"|bonjour|bonsoir|salut|merci(?: beaucoup)?|au revoir|(?:comment )?ca va"
    r"|hallo|guten (?:morgen|tag|abend)|danke(?: schon)?|vielen dank|tschuss|wie geht(?:'s| es dir)"
    r"|ciao|buongiorno|buonasera|grazie(?: mille)?|ola|oi|bom dia|boa (?:tarde|noite)|obrigad[oa]"
    r"|tudo bem|hoi|bedankt|dank je|hej|tack|czesc|dziekuje|merhaba|tesekkurler|привет|спасибо"
    r"|здравствуите|привіт|дякую|مرحبا|شكرا|नमस्ते|धन्यवाद|안녕하세요|감사합니다|"
    + "|".join(" ".join(words(word)) for word in ("你好", "谢谢", "こんにちは", "ありがとう"))
    + r") )+"
)
_THAT = r"(?:that|this|it|them|those|the above|(?:your|the|that) (?:last |previous )?answer)"
_ASKS_FOR_SOURCES = re.compile(
    rf"{POLITELY}(?:(?:(?:what|which) (?:are|were|is|was)|what's|list|show(?: me)?"
    rf"|give me|cite) )?(?:(?:your|the|those) )?(?:sources?|links?|references|citations)"
    rf"(?: (?:for|of) {_THAT})?(?: again| please)*|(?:what|which) sources did you (?:use|cite|read)"
    rf"|where (?:did|does|is) (?:you (?:get|read|find) {_THAT}(?: from)?|{_THAT}(?: come)? from)"
    r"|which (?:of (?:those|these|the|your) )?sources? (?:is|are|was|were)(?: \w+){1,3}"
    r"|how do you know(?: that)?|(?:cuales son (?:tus|las) )?fuentes"
    r"|quelles sont (?:tes|vos|les) sources|(?:was sind (?:deine|die) )?quellen"
)
_SHAPE = (
    r"(?: (?:please|again|for me|briefly|shorter|simpler|more \w+|as an? \w+(?: list)?"
    r"|(?:in|into|to|as) (?:\w+ ){0,2}(?:sentences?|words|lines?|points|bullets|paragraphs?"
    r"|terms|table|\w+(?:ish|ese|ian)|french|german|dutch|arabic|hindi|korean)))*"
)
_ASKS_FOR_RECAP = re.compile(
    rf"{POLITELY}(?:(?:summari[sz]e|shorten|simplify|rephrase|rewrite|repeat|translate|recap"
    rf"|condense|tl dr|tldr|shorter)(?: {_THAT}| (?:our|the|this) (?:conversation|chat))?"
    rf"|(?:make|put|say|explain|sum) {_THAT}(?: up)?|give me (?:a|the) (?:summary|short version)"
    rf"|what did (?:you|i) (?:just |first )?(?:say|ask|tell)(?: me| you)?(?: first| earlier)?"
    rf"|what was my (?:first|last|previous) question|resumelo|resume (?:eso|ca|cela)"
    rf"|fass das zusammen){_SHAPE}"
)
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_LENGTH = re.compile(rf"\b([1-9]|{'|'.join(_COUNTS)}) (?:\w+ )?(?:sentence|line|point|bullet)s?\b")
_CONTINUES = re.compile(
    r"[¿\s]*(?:(?:(?:and|but|so|ok|okay),? )?(?:what|how) about|(?:and )?(?:the )?same (?=for|in)"
    r"|and|y|et|und|e(?= (?:in|a|em|n[oa]) ))\b\s*",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"(?:what|who|whom|which|when|where|why|how|is|are|was|were|did|does|do)\b", re.I
)
_POINTS_BACK = re.compile(
    r"\b(?:its?|they|them|their|he|him|his|she|her|(?<!is )(?<!are )(?<!were )(?<!was )there"
    r"|(?:that|this|those|these)(?=\W*$| (?:happen|mean|affect|cost|matter|true)))\b",
    re.IGNORECASE,
)
# React to what? Such a word, with nothing after it, leans on the question before.
_ENDS_UNFINISHED = re.compile(
    r"\b(?:react(?:ed|ing|ions?)?|respon(?:d|ded|ding|ses?)|affected|impact|effects?|consequences"
    r"|fallout|aftermath|outcome|blamed?|involved|say|saying)(?: (?:been|so far|since))?\W*$",
    re.IGNORECASE,
)
_OWN_SUBJECT = re.compile(r"\bwhich (?!of|one)\w+ \w|\b(?:an?|the) \w+ \w", re.IGNORECASE)
_PLACING = re.compile(
    r"\b(?:in|at|for|from|on|en|au|aux|à|im|em|na|no|für)\s+(?:the\s+)?$", re.IGNORECASE
)
_ASKS_FOR_MORE = re.compile(
    rf"{POLITELY}(?:why(?: not)?|how(?: so| come| many| much)?|when|where|who|really|go on"
    r"|continue|elaborate|(?:tell me |give me )?more(?: details?)?|what else|anything else"
    r"|any (?:updates?|more)|(?:and )?then(?: what)?|what(?: happened| happens|'s)? next)"
    r"(?: please)?"
)


def is_small_talk(text: str) -> bool:
    """A greeting, thanks, a question about the agent itself, or no words at all."""
    if len(text) > _LONGEST_REMARK:
        return False
    said = words(text)
    return not said or (len(said) <= 12 and bool(_SMALL_TALK.fullmatch(" ".join(said) + " ")))


def follow_up_kind(text: str) -> Literal["sources", "recap"] | None:
    """What a message wants of the last answer, when that needs no search."""
    said = " ".join(words(text)) if len(text) <= _LONGEST_REMARK else ""
    if _ASKS_FOR_SOURCES.fullmatch(said):
        return "sources"
    return "recap" if _ASKS_FOR_RECAP.fullmatch(said) else None


def sentences_wanted(text: str) -> int | None:
    """The two of "sum that up in two sentences"."""
    wish = _LENGTH.search(" ".join(words(text)))
    return (_COUNTS.get(wish[1]) or int(wish[1])) if wish else None


def resolve_question(question: str, earlier_questions: Sequence[str]) -> str:
    """The whole question that a follow-up stands for. Earlier ones come as asked, oldest first."""
    subject = _Subject("")
    for asked in earlier_questions[-_REMEMBERED_QUESTIONS:]:
        if not is_small_talk(asked) and not follow_up_kind(asked):
            subject = _resolve(asked, subject)
    return _resolve(question, subject).whole


@dataclass(frozen=True)
class _Subject:
    """In parts, so that each follow-up replaces the one before it and nothing piles up."""

    question: str
    """The last that stood alone, with the names and dates that have been put into it."""
    aspect: str = ""
    """The "wages" of "And wages?"."""
    follow_up: str = ""
    """A question that points back: "Who called it?"."""
    names: str = ""
    """Those that the follow-up before that one brought in."""

    @property
    def whole(self) -> str:
        topic = _extended(self.question, self.aspect)
        if not self.follow_up:
            return topic
        known = set(words(self.follow_up))
        rest = [w for w in keywords(f"{topic} {self.names}") if not known.issuperset(words(w))]
        return f"{self.follow_up} ({' '.join(rest[-10:])})" if rest else self.follow_up


def _resolve(question: str, previous: _Subject) -> _Subject:
    question = question.strip()
    if not previous.question or len(question) > _LONGEST_REMARK:
        return _Subject(question)
    previous = replace(previous, question=previous.question[:_LONGEST_QUESTION])
    if _ASKS_FOR_MORE.fullmatch(" ".join(words(question))):
        return previous
    opening = _CONTINUES.match(question)
    rest = question[opening.end() :] if opening else question
    pronoun = _POINTS_BACK.search(rest)
    if opening and not pronoun and not _ASKS.match(rest):
        return _continued(rest.rstrip("?.! "), previous)
    # "Which bank raised its rates?" points at its own subject.
    before = rest[: pronoun.start()] if pronoun else ""
    may_be_its_own = pronoun and pronoun[0] not in ("him", "them") and _OWN_SUBJECT.search(before)
    points_back = (pronoun and not (find_names(before) or may_be_its_own)) or refers_to_text(rest)
    # "How many were hurt?" is too thin to stand alone; "What is inflation?" is a new topic.
    is_thin = not find_names(rest) and (
        (len(keywords(rest)) <= 2 and _lacks_subject(rest))
        or (len(keywords(rest)) <= 3 and _ENDS_UNFINISHED.search(rest))
    )
    if points_back or is_thin or (opening and not find_names(rest)):
        names = " ".join(name.text for name in find_names(previous.follow_up))
        return replace(previous, follow_up=question, names=names or previous.names)
    return _Subject(question)


def _continued(fragment: str, previous: _Subject) -> _Subject:
    if not fragment:
        return previous
    placing = _PLACING.match(fragment.rpartition(" ")[0] + " ")
    place = fragment[placing.end() :] if placing else fragment
    if place.islower() and " ".join(terms(place)) in COUNTRIES:
        fragment = fragment.removesuffix(place) + place.title()
    if find_names(f"and {fragment}") or find_periods(fragment, _FAR_FUTURE):
        return replace(previous, question=_substitute(fragment, previous.question))
    return _Subject(previous.question, aspect=fragment)


def _extended(question: str, fragment: str) -> str:
    body = question.rstrip("?.! ")
    return f"{body} {fragment}{question[len(body) :].strip()}" if fragment else question


def _lacks_subject(question: str) -> bool:
    pattern = r"how many (?:\w+ )?(?:were|was|are|have|died)|who (?:was|is|were) (?:\w+ed|respons)"
    return bool(
        re.match(rf"{pattern}|(?:what|who) (?:was|were|caused) the \w+\W*$", question, re.I)
    )


def _substitute(fragment: str, previous: str) -> str:
    """Put "in France" or "last year" in the place of its like in the previous question."""
    body = previous.rstrip("?.! ")
    ending = previous[len(body) :].strip()
    if find_periods(fragment, _FAR_FUTURE):
        for period in reversed(find_periods(body, _FAR_FUTURE)):
            body = body[: period.span[0]].rstrip() + body[period.span[1] :]
        if not find_names(f"and {without_periods(fragment)}"):
            return f"{body} {fragment}{ending}"
    # After a word, so that its first name is not taken for the start of a sentence.
    addition = f"and {fragment}"
    new, old = find_names(addition), find_names(body, openers=True)
    # "Rents in Drenn" opens with a capital too.
    old = [name for name in old if name.start or _is_place(name, body)] or old
    if new and _is_place(new[0], addition):
        old = [name for name in old if _is_place(name, body)][-1:] or (
            [] if _PLACING.search(addition[: new[0].start]) else old
        )
    if not new or not old:
        return f"{body} {fragment}{ending}"
    before = re.sub(r"\bthe $", "", body[: old[0].start])
    return f"{before}{addition[new[0].start :]}{body[old[0].end :]}{ending}"


def _is_place(name: Name, text: str) -> bool:
    is_country = " ".join(terms(name.text)) in COUNTRIES
    return is_country or _PLACING.search(text[: name.start]) is not None
