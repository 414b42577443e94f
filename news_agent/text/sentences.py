"""Split text into sentences, as spans, in time linear in its length."""

import re

from news_agent.text.dates import MONTH_ABBREVIATIONS, month_names
from news_agent.text.marks import ANY_MARK
from news_agent.text.names import find_names

Span = tuple[int, int]

# Always followed by more of the same sentence.
_TITLES = frozenset(
    """mr mrs ms mx dr prof sen sens rep reps gov gen lt col sgt capt cmdr adm maj cpl pvt det
    supt rev fr hon pres amb atty insp messrs mme mlle sra srta dra hr mt ft vs v cf e.g i.e
    z.b bzw approx ca st ste""".split()
)
# Ordinary words too, so abbreviations only before a number.
_BEFORE_NUMBERS = frozenset("no nos nr art fig vol p pp sec ch op est tel rs núm".split())
# May end a sentence: the next word decides.
_ABBREVIATIONS = frozenset(
    """mon tue tues thu thur thurs fri inc corp
    co ltd plc llc bros jr sr etc dept univ assn ave blvd rd ala ariz calif colo conn fla ga kan
    ky md mich minn mont neb nev okla pa tenn va vt wis wyo ph.d usw ee uu""".split()
).union(MONTH_ABBREVIATIONS)
_OPENERS = frozenset(
    """a an the this that these those it its he she they we i you his her their our my there
    but and yet so however meanwhile in on at as if when while after before since for by with
    according some many most both all what who why how now then still also although though
    despite officials""".split()
)
_GERMAN_AFTER_ORDINALS = frozenset("jahrhundert jahrestag mal platz spieltag minute".split())

_LINE = re.compile(r"[^\n\r\u2028\u2029]+")
_MARKER = re.compile(r"\s*(?:>\s*){0,8}(?:(#{1,6})\s+|([-*+•]|\d{1,3}[.)])\s+)?")
_NUMBERS = r"\[\d{1,6}(?:[,;–-] ?\d{1,6}){0,20}\]"
_CITATIONS = rf"(?:[ \t]?(?:{_NUMBERS}|{ANY_MARK.pattern})(?!\())*"
_STOP = "[.!?…。！？؟۔।॥።։។။]"
# Opening with a plain set of characters lets the engine skip ahead to one.
_ENDING = re.compile(rf"(?P<stop>{_STOP}{_STOP}*+)(?P<close>[\"'”’»«“)）」』*_]*+){_CITATIONS}")
# Thai has no full stop: a space between its letters ends a sentence or a clause.
_THAI_ENDING = re.compile(
    rf"{_ENDING.pattern}|(?<=[\u0e01-\u0e45\u0e47-\u0e4e])(?= [\u0e01-\u0e44])"
)
_THAI = re.compile("[\u0e01-\u0e44]")
_LAST_WORD = re.compile(r"[\w.]*")
_NEXT_WORD = re.compile(r"\s+[\"'“‘«„(\[¿¡*_]{0,4}(\w{0,30})(\.?)")
QUOTATION = re.compile(r'“[^“”\n]*+”?|"[^"\n]*+"?|«[^«»\n]*+»?|„[^„“\n]*+“?|「[^「」\n]*+」?')
_OPENS_WITH_A_PRONOUN = re.compile(
    r"(?:(?:But|And|Now|Then|So|Yet|Still),? )?(?:[Hh]e|[Ss]he|[Tt]hey|[Ii]ts?|His|Her|Their"
    r"|That|These|Those|This(?! (?:week|month|year|morning)))\b"
)
# Only where it ends a clause: "did so well" stands for nothing.
_STANDS_FOR_A_VERB = re.compile(
    r"\b(?:do|does|did|done|doing) (?:so|that|this|the same|likewise)"
    r"(?=[.,;:!?”\"]|$| (?:in|on|at|by|for|if|when|after|before|until|because|would|will)\b)"
)
_UNNAMED_SPEAKER = re.compile(r"\W*(?:he|she|they) ", re.IGNORECASE)
_SHORTEST_THAI_SENTENCE = 40
_LONGEST_ABBREVIATION = 12
_LONGEST_PASSAGE = 400


def split_sentences(text: str) -> list[Span]:
    """Find each sentence's `(start, end)`, in order, without the white space around it.

    A line break always ends a sentence. A heading or a table row is one unit, with its `#` or
    `|`; the marker of a list item or a block quote is left outside. Citations and marks after
    the full stop stay with their sentence.
    """
    spans: list[Span] = []
    endings = _THAI_ENDING if _THAI.search(text) else _ENDING
    for line in _LINE.finditer(text):
        spans += _split_line(text, line.start(), line.end(), endings)
    return spans


def split_passages(text: str) -> list[Span]:
    """Split text into short paragraphs, and long ones into sentences."""
    spans: list[Span] = []
    start = 0
    for line in text.splitlines(keepends=True):
        if len(line) > _LONGEST_PASSAGE:
            spans += [(start + first, start + last) for first, last in split_sentences(line)]
        elif passage := line.strip():
            first = start + line.index(passage[0])
            spans.append((first, first + len(passage)))
        start += len(line)
    return spans


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text)]


def needs_context(text: str) -> bool:
    """Whether text leans on what came before, by a pronoun, "do so" or an unnamed speaker."""
    if not QUOTATION.match(text):
        return _OPENS_WITH_A_PRONOUN.match(text) is not None or omits_its_verb(text)
    narration = QUOTATION.sub("", text)
    return bool(_UNNAMED_SPEAKER.match(narration)) or not find_names(narration, openers=True)


def omits_its_verb(text: str) -> bool:
    """Whether "do so" or the like stands for what an earlier sentence says."""
    return _STANDS_FOR_A_VERB.search(text) is not None


def _split_line(text: str, start: int, end: int, endings: re.Pattern[str]) -> list[Span]:
    marker = _MARKER.match(text, start, end)
    assert marker is not None
    if marker[1] or text.startswith("|", marker.end(), end):
        return _trimmed(text, start, end)
    spans: list[Span] = []
    start = marker.end()
    for ending in endings.finditer(text, start, end):
        if ending.end() < end and _ends_sentence(text, ending, start, end):
            spans += _trimmed(text, start, ending.end())
            start = ending.end()
    return spans + _trimmed(text, start, end)


def _trimmed(text: str, start: int, end: int) -> list[Span]:
    piece = text[start:end]
    size = len(piece.strip())
    start += len(piece) - len(piece.lstrip())
    return [(start, start + size)] if size else []


def _ends_sentence(text: str, ending: re.Match[str], start: int, end: int) -> bool:
    stop = ending["stop"]
    if stop is None:
        return ending.end() - start >= _SHORTEST_THAI_SENTENCE
    if stop[0] not in ".!?…":
        # 「…。」と述べた: the sentence goes on after its quotation.
        return not (ending["close"] and text.startswith(("と", "っ"), ending.end(), end))
    following = _NEXT_WORD.match(text, ending.end(), end)
    if following is None:
        return False
    word = following[1]
    if word[:1].islower() and not any(letter.isupper() for letter in word):
        return False
    if stop in ("…", "...") and ending.end() == ending.end("stop"):
        return word.lower() in _OPENERS
    if stop != "." or ending.end() > ending.end("close"):
        return True
    window = text[max(start, ending.start() - _LONGEST_ABBREVIATION) : ending.start()]
    reversed_word = _LAST_WORD.match(window[::-1])
    assert reversed_word is not None
    if ending["close"] and ending["close"][0] in "\"”’'»":
        return True
    return _is_full_stop(reversed_word[0][::-1], word, is_initial=bool(following[2]))


def _is_full_stop(before: str, after: str, *, is_initial: bool) -> bool:
    """Whether the dot between two words ends a sentence rather than an abbreviation."""
    lowered = before.lower()
    opens = after.lower() in _OPENERS and not (is_initial and len(after) == 1)
    if lowered in _TITLES and not (before.isupper() and len(before) > 1):
        return lowered in ("st", "ft", "v") and opens
    if lowered in _BEFORE_NUMBERS and after[:1].isdigit():
        return False
    if before.isdigit():
        return len(before) > 2 or after.lower() not in _GERMAN_AFTER_ORDINALS | month_names("de")
    letters = before.split(".")
    is_initials = all(len(part) == 1 and part.isalpha() for part in letters)
    if lowered in _ABBREVIATIONS or (is_initials and (len(letters) > 1 or before.isupper())):
        return opens
    return True
