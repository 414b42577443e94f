"""The whole question that a follow-up stands for, by rule: for when no model decides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from news_agent.no_model.small_talk import LONGEST_REMARK, follow_up_kind, is_small_talk
from news_agent.retrieval.periods import find_periods, without_periods
from news_agent.retrieval.queries import keywords, refers_to_text, without_courtesies
from news_agent.text.citations import cited_ids
from news_agent.text.names import Name, find_names
from news_agent.text.vocabulary import COMMONPLACE, COUNTRIES, POLITELY, US_STATES
from news_agent.text.words import terms, words

_LONGEST_QUESTION = 400
_LONGEST_ANSWER = 3000
_REMEMBERED_QUESTIONS = 10
_MOST_KEYWORDS = 4
# Only the places of periods matter here, and from this day none lies in the future.
_FAR_FUTURE = date(2100, 12, 31)
_CONTINUES = re.compile(
    r"[¿\s]*(?:(?:(?:and|but|so|ok|okay),? )?(?:what|how) about|(?:and )?(?:the )?same (?=for|in)"
    r"|and|y|et|und|e(?= (?:in|a|em|n[oa]) ))\b\s*",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"(?:what|who|whom|which|when|where|why|how|is|are|was|were|did|does|do|has|have|had|will|would"
    r"|could|can|should)\b",
    re.IGNORECASE,
)
_OPENS_A_STORY = re.compile(
    r"\b(?:news|latest|headlines|updates?|happen(?:ed|ing)|going on|today|this week)\b", re.I
)
# "How high is inflation?", unlike "Who is eligible?" and "When is the funeral?".
_A_SUBJECT_IN_ITSELF = re.compile(
    r"^(?:what|why|how(?! many| much)(?: \w+)?)? ?(?:is|are|does|do|did|will) "
    r"(?!the |an?y? |there |other )|\bthe (?:economy|weather|climate|pandemic|fed|pope|\w+ market)",
    re.IGNORECASE,
)
_ENDS_IN_A_PASSIVE = re.compile(r"\b(?:be|been|is|are|was|were) \w+e[dn]\W*$")
# Whoever it names, its object is elsewhere: "What is Korv doing about it?", "How did Korv react?".
_LACKS_AN_OBJECT = re.compile(
    r"[^.?!]+ (?:(?:about|to|for|with|of|by) (?:it|them|that|this)|(?:react|respond)(?:ed|ing)?)\W*"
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


class Exchange(NamedTuple):
    question: str
    """As it was asked."""
    answer: str = ""


def resolve_question(question: str, earlier: Sequence[Exchange], reading: str = "") -> str:
    """Earlier exchanges come oldest first.

    Given the `reading` that their answers drew on, a short question that names nothing, such as
    "Who are the candidates?", is taken to go on with their story if it fits it.
    """
    subject = _Subject("")
    for asked, answer in earlier[-_REMEMBERED_QUESTIONS:]:
        if not is_small_talk(asked) and not follow_up_kind(asked):
            subject = _resolve(asked, subject, may_go_on=_kept_to(subject, answer))
    return _resolve(question, subject, may_go_on=_fits(question, reading)).whole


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


def _resolve(question: str, previous: _Subject, *, may_go_on: bool) -> _Subject:
    question = question.strip()
    if not previous.question or len(question) > LONGEST_REMARK:
        return _Subject(question)
    previous = replace(previous, question=previous.question[:_LONGEST_QUESTION])
    if _ASKS_FOR_MORE.fullmatch(" ".join(words(question))):
        return previous
    rest = without_courtesies(question)
    if opening := _CONTINUES.match(rest):
        rest = rest[opening.end() :]
    pronoun = _POINTS_BACK.search(rest)
    if opening and not pronoun and not _ASKS.match(rest):
        return _continued(rest.rstrip("?.! "), previous)
    # "Which bank raised its rates?" points at its own subject.
    before = rest[: pronoun.start()] if pronoun else ""
    may_be_its_own = pronoun and pronoun[0] not in ("him", "them") and _OWN_SUBJECT.search(before)
    points_back = (pronoun and not (find_names(before) or may_be_its_own)) or refers_to_text(rest)
    if len(keywords(rest)) <= _MOST_KEYWORDS and _LACKS_AN_OBJECT.fullmatch(rest):
        points_back = True
    # "How many were hurt?" is too thin to stand alone; "What is inflation?" is a new topic.
    is_thin = not find_names(rest) and (
        (len(keywords(rest)) <= 2 and _lacks_subject(rest))
        or (len(keywords(rest)) <= 3 and _ENDS_UNFINISHED.search(rest))
        or (may_go_on and _names_no_story(rest))
    )
    if points_back or is_thin or (opening and not find_names(rest)):
        names = " ".join(name.text for name in find_names(previous.follow_up))
        return replace(previous, follow_up=question, names=names or previous.names)
    return _Subject(question)


def _names_no_story(question: str) -> bool:
    own = keywords(question)
    has_place = not (COUNTRIES | US_STATES).isdisjoint(terms(" ".join(own)))
    is_short = _ASKS.match(question) and 0 < len(own) <= _MOST_KEYWORDS
    return bool(is_short) and not (has_place or _OPENS_A_STORY.search(question))


def _fits(question: str, reading: str) -> bool:
    """Half of its words have come up, or it has only one, and that is no subject in itself."""
    if not reading or len(question) > LONGEST_REMARK:
        return False
    telling = _telling_terms(question)
    is_thin = len(keywords(question)) <= 2 or _ENDS_IN_A_PASSIVE.search(question)
    is_bare = is_thin and len(telling) == 1 and not _A_SUBJECT_IN_ITSELF.search(question)
    return is_bare or 2 * len(telling.intersection(terms(reading))) >= len(telling)


def _kept_to(subject: _Subject, answer: str) -> bool:
    """Whether an answer was still about the subject, or found nothing to put in its place."""
    story = _telling_terms(subject.question[:_LONGEST_QUESTION])
    is_about_it = not story.isdisjoint(terms(answer[:_LONGEST_ANSWER]))
    return is_about_it or bool(answer and not cited_ids(answer))


def _telling_terms(question: str) -> set[str]:
    return set(terms(" ".join(keywords(question)))) - COMMONPLACE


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
