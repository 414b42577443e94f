"""Split text into words to compare: folded, stemmed, and without those that carry no topic."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import filterfalse

import Stemmer

from news_agent.text.stop_words import STOP_WORDS

# Thai, Lao, Myanmar, Khmer, kana and Han: no spaces mark their words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# `\w` leaves out the vowel signs of Indic scripts.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:(?:'|(?<=\d)[.,](?=\d)){_LETTER}+)*")
_ASCII_WORD = re.compile(r"[a-z0-9]++(?:(?:'|[.,](?<=\d.)(?=\d))[a-z0-9]++)*")
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
# From the first dot on: a pattern that opens with a plain character is found far sooner.
_INITIALS = re.compile(r"\.(?<=[a-z]\.)(?<![\w.][a-z]\.)(?:[a-z]\.){1,5}")
_SMALL_FIGURE = re.compile("(?<=[0-9])(?=[⁰¹²³⁴-⁹₀-₉¼-¾⅐-⅞])")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0655\u00ad\u200b-\u200d]")
_PUNCTUATION = "“”–—…\u00a0"
_ELISION = re.compile(r"(?:[cdjlmnst]|qu|dell|all|nell|sull|dall)'(?=\w\w)")
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]")
_LONGEST_STEMMED = 40
_MOST_STEMS = 50_000

_stemmers = {"en": Stemmer.Stemmer("english", 0), "ru": Stemmer.Stemmer("russian", 0)}
_stemming = threading.Lock()  # A stemmer keeps state while it works.


def fold(text: str) -> str:
    """Lower the case, drop accents and straighten apostrophes. The length may change."""
    if text.isascii():
        return text.lower()
    text = text.replace("’", "'").replace("‘", "'")
    if text.isascii():
        return text.lower()
    text = _SMALL_FIGURE.sub(" ", text)  # Otherwise 5³ would become 53.
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    """List every word, folded, in order. Text without spaces gives overlapping pairs of letters."""
    folded = _plain(text)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    found: list[str] = []
    for word in _WORD.findall(folded):
        if len(word) > 2 and _UNSPACED_LETTER.match(word):
            found += [word[at : at + 2] for at in range(len(word) - 1)]
        else:
            found.append(word)
    return found


def _plain(text: str) -> str:
    """Folded, with "U.S." as "us". Most English comes out as ASCII, which is quickest to search."""
    if not text.isascii():
        for mark in _PUNCTUATION:
            text = text.replace(mark, " ")
    return _INITIALS.sub(lambda initials: initials[0].replace(".", "") + " ", fold(text))


def stem(word: str) -> str:
    """Return the stem of a folded word; `1,200` becomes `1200`."""
    return _stems[word]


class _Stems(dict[str, str]):
    """Remembers stems. A turn asks for ten thousand, and a dict answers with no call of ours."""

    def __missing__(self, word: str) -> str:
        if len(word) > _LONGEST_STEMMED:
            return word
        if len(self) >= _MOST_STEMS:
            self.clear()
        found = self[word] = _stem(word)
        return found


_stems = _Stems()


def _stem(word: str) -> str:
    if word[:1].isdigit():
        return word.replace(",", "")
    if elision := _ELISION.match(word):
        word = word[elision.end() :]
    with _stemming:
        return str(_stemmers["ru" if "а" <= word[:1] <= "я" else "en"].stemWord(word))


def terms(text: str, language: str = "en") -> list[str]:
    """List the stems of the words that carry meaning, in order. Negations are stop words."""
    skipped = stop_words(language)
    return [_stems[word] for word in words(text) if word not in skipped]


def term_set(text: str) -> frozenset[str]:
    """Return the same stems as `terms`, each once, in less time."""
    return frozenset(map(_stems.__getitem__, filterfalse(stop_words().__contains__, words(text))))


@lru_cache(maxsize=64)
def stop_words(language: str = "en") -> frozenset[str]:
    """Return a language's stop words, folded, with the English ones: sources are often English."""
    return frozenset(fold(f"{STOP_WORDS['en']} {STOP_WORDS.get(language, '')}").split())


def count_words(text: str) -> int:
    """Count words as a reader would; two letters of text without spaces make one."""
    unspaced = 0 if text.isascii() else len(_UNSPACED_LETTER.findall(text))
    return len(text.split()) + unspaced // 2


def count_tokens(text: str) -> int:
    """Estimate a model's tokens: four ASCII characters, two others or one of CJK."""
    if text.isascii():
        return (len(text) + 3) // 4
    narrow = len(text.encode("ascii", "ignore"))
    dense = len(_DENSE.findall(text))
    return (narrow + 2 * (len(text) - narrow - dense) + 4 * dense + 3) // 4
