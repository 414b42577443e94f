"""Tell a text's language by its script and its commonest words, and read a language's name."""

import re
from collections import Counter

from news_agent.text.stop_words import STOP_WORDS
from news_agent.text.words import fold, words

_NAMES = {
    "en": "English inglés anglais englisch",
    "es": "Spanish español castellano espagnol spanisch",
    "fr": "French français francés französisch",
    "de": "German deutsch alemán allemand",
    "it": "Italian italiano",
    "pt": "Portuguese português",
    "nl": "Dutch nederlands flemish",
    "sv": "Swedish svenska",
    "pl": "Polish polski",
    "tr": "Turkish türkçe",
    "id": "Indonesian indonesia",
    "vi": "Vietnamese việt",
    "ru": "Russian русский",
    "uk": "Ukrainian українська",
    "ar": "Arabic العربية",
    "fa": "Persian farsi فارسی",
    "he": "Hebrew עברית",
    "el": "Greek ελληνικά",
    "hi": "Hindi हिन्दी हिंदी",
    "bn": "Bengali bangla বাংলা",
    "th": "Thai ไทย",
    "zh": "Chinese mandarin 中文 简体中文 汉语",
    "ja": "Japanese 日本語",
    "ko": "Korean 한국어",
}
_CODES = {fold(name): code for code, names in _NAMES.items() for name in names.split()}
# For each script: its letters, its main language, and letters that only another language has.
_SCRIPTS = [
    ("[\u3040-\u30ff\u3400-\u9fff]", "zh", ("[\u3040-\u30ff]", "ja")),
    ("[\u0400-\u04ff]", "ru", ("[іїєґ]", "uk")),
    ("[\u0600-\u06ff]", "ar", ("[پچژگکی]", "fa")),
    ("[\uac00-\ud7af]", "ko", None),
    ("[\u0900-\u097f]", "hi", None),
    ("[\u0980-\u09ff]", "bn", None),
    ("[\u0e00-\u0e7f]", "th", None),
    ("[\u0590-\u05ff]", "he", None),
    ("[\u0370-\u03ff]", "el", None),
]
_TELLING_LETTERS = {
    "es": "¿¡ñ",
    "de": "ßäöü",
    "pt": "ãõç",
    "fr": "èêçœù",
    "pl": "łąężś",
    "tr": "ğış",
    "sv": "åäö",
    "vi": "ơưđạệ",
}
_TELLING_WORDS = {
    "en": "news latest today hello thanks",
    "es": "hola gracias noticias últimas hoy ayer",
    "fr": "bonjour salut merci actualités nouvelles dernières aujourd'hui",
    "de": "hallo danke guten nachrichten heute gestern neues",
    "it": "ciao grazie buongiorno notizie ultime oggi",
    "pt": "olá obrigado obrigada notícias últimas hoje ontem",
    "nl": "bedankt nieuws vandaag",
}
_COMMON_WORDS = {
    code: frozenset(f"{STOP_WORDS[code]} {_TELLING_WORDS.get(code, '')}".split())
    for code in ("en", "es", "fr", "de", "pt", "it", "nl", "sv", "pl", "tr", "id", "vi")
}
_WORD = re.compile(r"[^\W\d_]+(?:'\w+)?")
_OTHER_SCRIPT = re.compile("|".join(letters for letters, _, _ in _SCRIPTS))
_SAMPLE = 1000


def detect_language(text: str, default: str = "en") -> str:
    """An ISO 639-1 code; `default` where the text gives too little to go on."""
    sample = text[:_SAMPLE]
    if _OTHER_SCRIPT.search(sample) and (code := _by_script(sample.lower())):
        return code
    votes = _votes(sample)
    best = max(_COMMON_WORDS, key=lambda code: (votes[code], code == default))
    # One stray word, as in "troops die", is not enough in a longer text.
    needed = 1 if best == "en" or len(words(sample)) <= 2 or not sample.isascii() else 2
    return best if votes[best] >= needed else default


def answer_language(message: str, *, requested: str | None, guessed: str | None = None) -> str:
    """A model knows more languages than these rules, but a weak one guesses at random."""
    if code := language_code(requested or ""):
        return code
    guess = language_code(guessed or "")
    return guess if guess and not _rules_out(message, guess) else detect_language(message)


def _rules_out(message: str, code: str) -> bool:
    sample = message[:_SAMPLE]
    # "…, in Spanish please".
    if code not in _NAMES or code in map(_CODES.get, words(sample)):
        return False
    for letters, main, exception in _SCRIPTS:
        if code in (main, exception and exception[1]):
            return not re.search(letters, sample)
    votes = _votes(sample)
    return _by_script(sample.lower()) is not None or 2 * votes[code] < max(votes.values())


def _votes(sample: str) -> dict[str, int]:
    """For each language in Latin letters, how many signs of it the text has."""
    found = _WORD.findall(sample.replace("’", "'"))
    # A capital inside a sentence marks a name: "Los Angeles", "Van der Valk".
    plain = Counter(filter(str.islower, found[1:]))
    if found and (found[0].islower() or not re.match(r"\W*\w+ [A-Z]", sample)):
        plain[found[0].lower()] += 1
    votes = {
        code: sum(plain[word] for word in common.intersection(plain))
        for code, common in _COMMON_WORDS.items()
    }
    if not sample.isascii():
        lowered = set("".join(word for word in sample.split() if not word[0].isupper()))
        for code, letters in _TELLING_LETTERS.items():
            votes[code] += not lowered.isdisjoint(letters)
    return votes


def language_code(name: str) -> str | None:
    """The code for "Spanish", "español" or "es-MX"; None for a name we don't know."""
    folded = fold(name).strip()
    if tag := re.fullmatch(r"([a-z]{2})(?:[-_][a-z0-9]{2,8}){0,3}", folded):
        return tag[1]
    return next((_CODES[part] for part in re.split(r"[\s(),]", folded) if part in _CODES), None)


def language_name(code: str) -> str:
    """The English name, or the code itself for a language we don't know."""
    return _NAMES.get(code, code).partition(" ")[0]


def _by_script(sample: str) -> str | None:
    latin_words = len(re.findall("[a-z]+", sample))
    for letters, code, exception in _SCRIPTS:
        if len(re.findall(letters, sample)) > 2 * latin_words:
            return exception[1] if exception and re.search(exception[0], sample) else code
    return None
