"""Tell a follow-up from a new question, and give it the words of the story that it goes on with."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from news_agent.no_model.queries import POLITELY, keywords
from news_agent.no_model.small_talk import LONGEST_REMARK, follow_up_kind, is_small_talk
from news_agent.text.names import find_names
from news_agent.text.words import term_set, words

_REMEMBERED_QUESTIONS = 10
_MOST_KEYWORDS = 4
_STORY_KEYWORDS = 10
_ASKS_FOR_MORE = re.compile(
    rf"{POLITELY}(?:why(?: not)?|how(?: so| come| many| much)?|when|where|who|really|go on"
    r"|continue|elaborate|(?:tell me |give me )?more(?: details?)?|what else|anything else"
    r"|any (?:updates?|more)|(?:and )?then(?: what)?|what(?: happened| happens|'s)? next)"
    r"(?: please)?"
)
_CONTINUES = re.compile(r"¿?(?:(?:\w+,? )?(?:what|how) about|and|y|et|und) ", re.IGNORECASE)
_ASKS = re.compile(r"\W*(?:wh(?:at|o|ich|en|ere|y)|how|is|are|was|were|did|does|has|will)\b", re.I)
_POINTS_BACK = re.compile(
    r"\b(?:its?|they|them|their|he|him|his|she|her|the (?:brief|article|page))\b"
    r"|\b(?:that|this|there|react\w*|respon\w+|affected|say|w(?:as|ere) \w+)\W*$",
    re.IGNORECASE,
)
_NAMES_NO_STORY = re.compile(r"(?:who|wh(?:at|en|ere|y)|how \w+) (?:\w+ )?the \w+\W*$", re.I)
_OPENS_A_STORY = re.compile(r"\b(?:news|latest|headlines|happen\w+|going on|today|week)\b", re.I)
_PLACE = re.compile(r"\b(?:in|at|en|im) (?:the )?\w+(?: [A-Z]\w+)*")


class Exchange(NamedTuple):
    question: str
    """As it was asked."""
    answer: str = ""


def resolve_question(question: str, earlier: Sequence[Exchange], reading: str = "") -> str:
    """Return a new question as it is, and a follow-up as "Who called it? (strike Drenn)".

    `earlier` comes oldest first, and `reading` is the text that the last answer drew on.
    """
    story = whole = ""
    for asked, answer in earlier[-_REMEMBERED_QUESTIONS:]:
        if not is_small_talk(asked) and not follow_up_kind(asked):
            # An answer that still has the story's words shows that its question went on with it.
            kept_to = answer if term_set(" ".join(keywords(story))) & term_set(answer) else ""
            story, whole = _resolve(asked, story, whole, kept_to)
    return _resolve(question, story, whole, reading)[1]


def _resolve(question: str, story: str, whole: str, reading: str) -> tuple[str, str]:
    """Return the story, which is the last question that stood alone, and the whole question."""
    question = question.strip()
    if not story or len(question) > LONGEST_REMARK:
        return question, question
    if _ASKS_FOR_MORE.fullmatch(" ".join(words(question))):
        return story, whole
    opening = _CONTINUES.match(question)
    rest = question[opening.end() :] if opening else question
    if opening and not _ASKS.match(rest) and not _POINTS_BACK.search(rest):
        if changed := _with_instead(rest.rstrip("?.! "), story):
            return changed, changed
    elif not (_leans_back(rest, reading) or (opening and not find_names(rest))):
        return question, question
    own = term_set(question)
    known = [word for word in keywords(story) if not term_set(word) <= own][:_STORY_KEYWORDS]
    return story, f"{question} ({' '.join(known)})" if known else question


def _leans_back(question: str, reading: str) -> bool:
    own = keywords(question)
    if pointer := _POINTS_BACK.search(question):
        # "Did Norbank raise its rates?" points at its own subject; "How did Korv react?" does not.
        before = question[: pointer.start()]
        is_last = not keywords(question[pointer.end() :])
        if len(keywords(before)) <= 1 + is_last and (is_last or not find_names(before)):
            return True
    is_placed = find_names(question) or _PLACE.search(question)
    if is_placed or _OPENS_A_STORY.search(question) or not _ASKS.match(question):
        return False
    wanted = term_set(" ".join(own))
    came_up = len(own) <= _MOST_KEYWORDS and 2 * len(wanted & term_set(reading)) >= len(wanted) > 0
    return came_up or _NAMES_NO_STORY.match(question) is not None


def _with_instead(fragment: str, story: str) -> str | None:
    """Put "in France" in the place of the story's place, or a name in that of its first name."""
    if _PLACE.match(fragment):
        body = story.rstrip("?.! ")
        return f"{_PLACE.sub('', body).strip()} {fragment}{story[len(body) :]}"
    if find_names(f"and {fragment}") and (names := find_names(story)):
        return story[: names[0].start] + fragment + story[names[0].end :]
    return None
