"""Recognise a request for a file in plain words, with no model.

A message is a wish only if every word of it belongs to the small language of such requests.
One word of subject matter ("leak", "news", "strike") makes it a question.
"""

import itertools
import re
from dataclasses import dataclass

from news_agent.answers import ExportFormat
from news_agent.exports.formats import FORMATS
from news_agent.exports.options import AUDIENCE_WORDS, MAX_SLIDES, ExportOptions

_MAX_CHARS = 300

# Most specific first: "a CSV spreadsheet" is CSV, and "slides as a PDF" is a PDF.
_FORMAT_WORDS: dict[ExportFormat, str] = {
    "pdf": "pdf",
    "csv": "csv",
    "json": "json",
    "jpg": "jpg jpeg",
    "md": "markdown md",
    "html": "html webpage website",
    "pptx": "pptx ppt powerpoint deck slidedeck slides slide slideshow presentation",
    "xlsx": "xlsx xls excel spreadsheet workbook sheet sheets",
    "png": "png infographic image picture poster graphic onepager",
    "txt": "txt plaintext",
    "docx": "docx doc docs word document",
}
_NEAREST_WORDS: dict[ExportFormat, str] = {
    "pptx": "video movie animation mp4 keynote odp",
    "txt": "podcast audio mp3 recording voiceover",
    "png": "gif svg webp tiff chart diagram",
    "pdf": "epub ebook latex",
    "docx": "odt rtf",
    "xlsx": "ods",
    "json": "xml yaml",
    "csv": "tsv",
}
_COMPOUNDS = {
    ("web", "page"): "webpage",
    ("power", "point"): "powerpoint",
    ("plain", "text"): "plaintext",
    ("text", "file"): "plaintext",
    ("text", "document"): "plaintext",
    ("one", "pager"): "onepager",
    ("spread", "sheet"): "spreadsheet",
    ("e", "book"): "ebook",
    ("non", "technical"): "general",
    ("c", "suite"): "executive",
}


def _words(text: str) -> list[str]:
    return text.split()


_NUMBERS = {"single": 1, "dozen": 12, "thirty": 30} | {
    word: number
    for number, word in enumerate(
        _words("""one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen twenty"""),
        start=1,
    )
}
_EXPORT_VERBS = frozenset(_words("export download"))
_ASKING = _EXPORT_VERBS | frozenset(
    _words("""as into make turn convert save give send put create generate produce render prepare
    build format get have want need like please pls version copy file instead too also that this
    it write""")
)
_WHOLE_THREAD = frozenset(_words("conversation thread chat discussion transcript everything"))
_FILLER = frozenset(
    _words("""a an the in to of for with and on from out up at me us my our i we you d can could
    would will may do let s just now then ok okay yes great good perfect nice thanks thank kindly
    these those them all whole entire full above last previous latest answer answers brief report
    summary findings results sources claims table reply response one short quick simple small
    brief page pages long theme themed mode style background colours colors audience senior form
    microsoft ms google downloadable printable same again but only max most more than no using use
    so share print be possible is about""")
)
# With no verb of making, these turn a bare format into a subject: "the latest on Excel".
_ABOUT = frozenset(_words("on about latest is"))
_THEMES = frozenset(("light", "dark"))
_KNOWN = (
    _ASKING.union(_WHOLE_THREAD, _FILLER, _THEMES, _NUMBERS, AUDIENCE_WORDS)
    | set(_words(" ".join(_FORMAT_WORDS.values())))
    | set(_words(" ".join(_NEAREST_WORDS.values())))
)


@dataclass(frozen=True)
class Wish:
    format: ExportFormat
    options: ExportOptions
    note: str | None = None
    """Says what was given in place of what was asked for."""
    whole_thread: bool = False


def export_wish(text: str) -> Wish | None:
    """The file that `text` asks for, if asking for one is all that it does."""
    words = _tokens(text) if len(text) <= _MAX_CHARS else []
    if not all(word in _KNOWN or word.isdecimal() for word in words) or _is_a_question(text, words):
        return None
    chosen = _format(words)
    if chosen is None:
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
    return Wish(format, options, " ".join(notes) or None, not _WHOLE_THREAD.isdisjoint(words))


def _tokens(text: str) -> list[str]:
    words: list[str] = []
    for word in re.findall(r"\w+", text.lower()):
        if words and (compound := _COMPOUNDS.get((words[-1], word))):
            words[-1] = compound
        else:
            words.append(word)
    return words


def _is_a_question(text: str, words: list[str]) -> bool:
    """Some questions are made of nothing but our words: "and Microsoft Excel?"."""
    if "as" in words or "into" in words:
        return False
    named = [index for index, word in enumerate(words) if _format([word])]
    if named and not _ABOUT.isdisjoint(words[: named[0]]):
        return True
    vague = "?" in text or not {"microsoft", "google", "the"}.isdisjoint(words)
    return vague and _ASKING.isdisjoint(words)


def _format(words: list[str]) -> tuple[ExportFormat, list[str]] | None:
    # In "turn the PDF into slides", only what follows the last "into" or "as" is wanted.
    turn = max((index for index, word in enumerate(words) if word in ("as", "into")), default=0)
    for part in (words[turn:], words):
        for format, names in _NEAREST_WORDS.items():
            if asked := next((name for name in names.split() if name in part), None):
                label = FORMATS[format].label
                return format, [f"There is no {asked} export; the nearest is the {label}."]
        for format, names in _FORMAT_WORDS.items():
            if not set(names.split()).isdisjoint(part):
                return format, []
    return None if _EXPORT_VERBS.isdisjoint(words) else ("pdf", [])


def _slide_count(words: list[str]) -> int | None:
    for word, following in itertools.pairwise(words):
        if following in ("slide", "slides", "page", "pages"):
            if word.isdecimal():
                return int(word)
            if word in _NUMBERS:
                return _NUMBERS[word]
    return None
