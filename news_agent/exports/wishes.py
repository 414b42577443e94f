"""Recognise a request for a file in plain words, with no model.

A message is a wish only if every word of it belongs to the small language of such requests.
One word of subject matter ("leak", "news", "strike") makes it a question.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from news_agent.answers import ExportFormat
from news_agent.exports import wish_words as vocabulary
from news_agent.exports.formats import FORMATS
from news_agent.exports.options import AUDIENCE_WORDS, MAX_SLIDES, ExportOptions

_MAX_CHARS = 300


@dataclass(frozen=True)
class Wish:
    format: ExportFormat
    options: ExportOptions
    note: str | None = None
    """Says what was given in place of what was asked for."""
    whole_thread: bool = False
    version: int | None = None
    """Of a brief. `PREVIOUS_VERSION` is the one before the newest."""


def export_wish(text: str) -> Wish | None:
    """The file that `text` asks for, if asking for one is all that it does."""
    words, version = _without_versions(_words(text) if len(text) <= _MAX_CHARS else [])
    if not all(word in vocabulary.KNOWN or word.isdecimal() for word in words):
        return None
    words = _without_refusals(words)
    if _is_a_question(text, words) or not (chosen := _format(words)):
        return None
    format, notes = chosen
    slides = _slide_count(words) if format == "pptx" else None
    if slides is not None and not 1 <= slides <= MAX_SLIDES:
        notes.append(f"A deck has from 1 to {MAX_SLIDES} slides.")
        slides = min(max(slides, 1), MAX_SLIDES)
    audiences = {AUDIENCE_WORDS[word] for word in words if word in AUDIENCE_WORDS} - {"general"}
    options = ExportOptions(
        slides=slides,
        theme="dark" if "dark" in words else "light",
        audience=min(audiences, default="general"),
    )
    whole_thread = not vocabulary.WHOLE_THREAD.isdisjoint(words)
    return Wish(format, options, " ".join(notes) or None, whole_thread, version)


def _words(text: str) -> list[str]:
    words: list[str] = []
    for word in re.findall(r"\w+", text.lower()):
        last = words[-1] if words else ""
        tens, units = vocabulary.NUMBERS.get(last, 0), vocabulary.NUMBERS.get(word, 10)
        if compound := vocabulary.COMPOUNDS.get((last, word)):
            words[-1] = compound
        elif tens >= 20 and units < 10:
            words[-1] = str(tens + units)
        else:
            words.append(word)
    return words


def _without_versions(words: list[str]) -> tuple[list[str], int | None]:
    """Takes the number out of "version 2", "v2" or "second version", and gives it apart."""
    kept: list[str] = []
    wanted = []
    for word, following in pairwise([*words, ""]):
        last = kept[-1] if kept else ""
        is_number = word.isdecimal() or word in vocabulary.NUMBERS
        if re.fullmatch(r"v\d+", word):
            number = int(word[1:])
        elif last == "version" and is_number and following not in vocabulary.SLIDES:
            number = vocabulary.NUMBERS.get(word) or int(word)
            kept.pop()
        elif word == "version" and last in vocabulary.VERSIONS:
            number = vocabulary.VERSIONS[kept.pop()]
        else:
            kept.append(word)
            continue
        if "not" in kept[-2:]:
            del kept[kept.index("not", -2) :]
        else:
            wanted.append(number)
            # "The original version of the video" is about the news.
            kept += ["brief"] if following == "of" else ["version", "brief"]
    return kept, wanted[0] if wanted else None


def _without_refusals(words: list[str]) -> list[str]:
    """Drops what is turned down: "a PDF, not a deck", "not dark"."""
    kept, is_refusing = [], False
    for word, following in pairwise([*words, ""]):
        is_refusing |= word == "not" or (word == "no" and following in vocabulary.FILE_WORDS)
        if not is_refusing:
            kept.append(word)
        elif word == "dark" or word in vocabulary.FILE_WORDS:
            is_refusing = False
    return kept


def _is_a_question(text: str, words: list[str]) -> bool:
    """Some questions are made of nothing but our words: "and Microsoft Excel?"."""
    named = [word for word in words if word in vocabulary.FILE_WORDS]
    if not named or not vocabulary.AS.isdisjoint(words):
        return False
    if not vocabulary.ABOUT.isdisjoint(words[: words.index(named[0])]):
        return True
    if vocabulary.EVERYDAY_WORDS.issuperset(named):
        return vocabulary.MAKING.isdisjoint(words) and words[:2] != ["in", "word"]
    is_vague = ("?" in text and len(words) > 1) or not vocabulary.VENDORS.isdisjoint(words)
    return is_vague and vocabulary.ASKING.isdisjoint(words)


def _format(words: list[str]) -> tuple[ExportFormat, list[str]] | None:
    # In "turn the PDF into slides", what follows the last "into" or "as" is wanted.
    turn = max((index for index, word in enumerate(words) if word in vocabulary.AS), default=0)
    for part in (words[turn:], words):
        for format, names in vocabulary.NEAREST_WORDS.items():
            if asked := names.intersection(part):
                label = FORMATS[format].label
                return format, [f"There is no {min(asked)} export; the nearest is the {label}."]
        for format, names in vocabulary.FORMAT_WORDS.items():
            if not names.isdisjoint(part):
                return format, []
    # "Export" alone is also trade news, unless it points at something said.
    objects = {"this", "that", "it", "text", *vocabulary.WHOLE_THREAD, "answer", "brief"}
    if vocabulary.EXPORTING.isdisjoint(words) or objects.isdisjoint(words):
        return None
    return ("txt" if "text" in words else "pdf"), []


def _slide_count(words: list[str]) -> int | None:
    for word, following in pairwise(words):
        if following in vocabulary.SLIDES and (word.isdecimal() or word in vocabulary.NUMBERS):
            return vocabulary.NUMBERS.get(word) or int(word)
    return None
