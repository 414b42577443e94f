"""Recognise a request for a file in plain words, with no model.

A message is one only if every word of it belongs to the small language of such requests.
One word of subject matter ("leak", "news", "strike") makes it a question.
"""

import re
from dataclasses import dataclass
from itertools import pairwise, product

from news_agent.contract.answers import ExportFormat
from news_agent.contract.files import FileContent, FileRequest
from news_agent.exports.options import AUDIENCE_WORDS
from news_agent.no_model import file_words as vocabulary

_MAX_CHARS = 300
_BETWEEN_CLAUSES = re.compile(rf"[,;&+/]|\b(?=(?:{'|'.join(sorted(vocabulary.AND))})\b)", re.I)


@dataclass(frozen=True)
class _Clause:
    words: list[str]
    subject: FileContent | None
    version: int | None


def files_asked_for(text: str) -> list[FileRequest]:
    """The files that `text` asks for, if asking for them is all that it does."""
    clauses = []
    for part in _BETWEEN_CLAUSES.split(text) if len(text) <= _MAX_CHARS else []:
        words, version = _without_versions(_words(part))
        if not all(word in vocabulary.KNOWN or word.isdecimal() for word in words):
            return []
        words = _without_refusals(words)
        clauses.append(_Clause(words, _subject(words) if version is None else "brief", version))
    words = [word for clause in clauses for word in clause.words]
    if _is_a_question(text, words):
        return []
    files: dict[object, FileRequest] = {}
    for subjects, formats in _groups(clauses):
        for named, own in product(subjects or [_Clause([], None, None)], formats or [words]):
            if file := _request(named, own, words):
                files.setdefault((file.format, file.content, file.version), file)
    return list(files.values())


def split_off_files(text: str) -> tuple[str, list[FileRequest]]:
    """Split "the latest on the strike, as a PDF" into the question and the files."""
    question, as_, ending = text.rpartition(" as ")
    files = files_asked_for(as_ + ending) if question else []
    # "Was it released as a video?" asks about the news.
    if not files or text.endswith("?") or any(file.instead_of for file in files):
        return text, []
    return re.sub(r"(?i)[, ]+(?:answer|reply)$|,$", "", question), files


def _groups(clauses: list[_Clause]) -> list[tuple[list[_Clause], list[list[str]]]]:
    """Subjects with their formats: "the brief as PDF and slides, and the chat as Word" has two."""
    groups: list[tuple[list[_Clause], list[list[str]]]] = [([], [])]
    for index, clause in enumerate(clauses):
        if clause.subject:
            if all(groups[-1]):
                groups.append(([], []))
            groups[-1][0].append(clause)
        if _names_a_wanted_format(clause, clauses[index + 1 :]):
            groups[-1][1].append(clause.words)
    return [(subjects, formats or groups[0][1]) for subjects, formats in groups]


def _names_a_wanted_format(clause: _Clause, later: list[_Clause]) -> bool:
    """In "thanks for the PDF, now as slides", the first is a file that they already have."""
    named = [pair for pair in pairwise(["", *clause.words]) if pair[1] in vocabulary.FILE_WORDS]
    if not named or not vocabulary.AS.isdisjoint(clause.words):
        return bool(named)
    is_converted = any(not vocabulary.AS.isdisjoint(each.words) for each in later)
    return not (is_converted and named[0][0] in vocabulary.THE)


def _request(named: _Clause, own: list[str], everything: list[str]) -> FileRequest | None:
    """An option that the format's `own` clause leaves open is taken from the whole message."""
    if not (chosen := _format(own)):
        return None
    format, instead_of = chosen
    for_whom = everything if AUDIENCE_WORDS.keys().isdisjoint(own) else own
    audiences = {AUDIENCE_WORDS[word] for word in for_whom if word in AUDIENCE_WORDS} - {"general"}
    return FileRequest(
        format=format,
        content=named.subject or "answer",
        version=named.version,
        slides=_slide_count([*own, "", *everything]) if format == "pptx" else None,
        theme="dark" if "dark" in (own if "light" in own else everything) else "light",
        audience=min(audiences, default="general"),
        instead_of=instead_of,
    )


def _subject(words: list[str]) -> FileContent | None:
    """The first that is named: "the brief in this chat" is the brief."""
    for last, word, following in zip(["", *words], words, [*words[1:], ""], strict=False):
        subject = vocabulary.SUBJECTS.get(word)
        # "A brief PDF" and "as a report" describe the file.
        is_noun = last in vocabulary.THE or (
            last in vocabulary.BEFORE_AN_OBJECT and following not in vocabulary.FILE_WORDS
        )
        if subject and following != "s" and (is_noun or subject == "conversation"):
            return subject
    return None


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
        return vocabulary.MAKING.isdisjoint(words) and ("in", "word") not in pairwise(words)
    is_vague = ("?" in text and len(words) > 1) or not vocabulary.VENDORS.isdisjoint(words)
    return is_vague and vocabulary.ASKING.isdisjoint(words)


def _format(words: list[str]) -> tuple[ExportFormat, str | None] | None:
    # In "turn the PDF into slides", what follows the last "into" or "as" is wanted.
    turn = max((index for index, word in enumerate(words) if word in vocabulary.AS), default=0)
    for part in (words[turn:], words):
        for format, names in vocabulary.NEAREST_WORDS.items():
            if asked := names.intersection(part):
                return format, min(asked)
        for format, names in vocabulary.FORMAT_WORDS.items():
            if not names.isdisjoint(part):
                return format, None
    # "Export" alone is also trade news, unless it points at something said.
    objects = {"this", "that", "it", "text", *vocabulary.WHOLE_THREAD, "answer", "brief"}
    points = not objects.isdisjoint(words) or any(
        last in vocabulary.THE and word in vocabulary.SUBJECTS for last, word in pairwise(words)
    )
    if vocabulary.EXPORTING.isdisjoint(words) or not points:
        return None
    return ("txt" if "text" in words else "pdf"), None


def _slide_count(words: list[str]) -> int | None:
    for word, following in pairwise(words):
        if following in vocabulary.SLIDES and (word.isdecimal() or word in vocabulary.NUMBERS):
            return vocabulary.NUMBERS.get(word) or int(word)
    return None
