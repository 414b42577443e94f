"""Run Typst. Text reaches a template only as JSON strings, which Typst never evaluates."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, Literal, assert_never

import typst

from news_agent.contract.errors import WarningCode
from news_agent.contract.files import Theme
from news_agent.exports.characters import is_right_to_left
from news_agent.exports.document import (
    Cite,
    Document,
    Inline,
    Line,
    Mark,
    Sentence,
    Span,
    parts_of,
    plain,
    sentences_in,
)
from news_agent.exports.jobs import ExportWarning
from news_agent.exports.palettes import PALETTES, colour_name
from news_agent.exports.record import review_lines

Data = dict[str, Any]

_TEMPLATES = Path(__file__).with_name("typst")
_SCRIPTS_NAMED = 5
_SCRIPT_NAMES = {
    "CJK": "Chinese",
    "HIRAGANA": "Japanese",
    "KATAKANA": "Japanese",
    "HANGUL": "Korean",
}


def typeset(
    template: str, format: Literal["pdf", "png"], document: Document, theme: Theme, content: Data
) -> bytes:
    data = content | {
        "title": document.title,
        "headline": text_data(document.title, longest_word=22),
        "kicker": document.kicker,
        "dateline": document.dateline,
        "imprint": text_data(document.imprint),
        "logo": _logo_data(document),
        "author": document.author,
        "language": document.language,
        "rtl": is_right_to_left(document.kicker),
        "labels": asdict(document.labels),
        "colours": asdict(PALETTES[theme]),
    }
    output = typst.compile(
        str(_TEMPLATES / template),
        font_paths=_fonts(),
        format=format,
        ppi=144,
        sys_inputs={"data": json.dumps(data)},
        timestamp=int(document.date.timestamp()),
    )
    assert isinstance(output, bytes)
    return output


def line_data(line: Line, longest_word: int = 32) -> Data:
    """Typst lets a word run off the page, so longer ones get places to break."""
    too_long = re.compile(rf"[^\s/\u0e00-\u0eff\u2e80-\u9fff]{{{longest_word},}}")
    return {
        "rtl": is_right_to_left(plain(line)),
        "parts": [_part_data(part, too_long) for part in parts_of(line)],
    }


def text_data(text: str, *, link: str | None = None, longest_word: int = 32) -> Data:
    return line_data([Sentence([Span(text, link=link)])], longest_word)


def font_warnings(document: Document) -> list[ExportWarning]:
    texts = [document.title, document.question or "", document.dateline, document.imprint]
    texts += map(plain, review_lines(document))
    texts += [plain(sentences_in(document.blocks))]
    texts += [source.title + source.publisher for source in document.sources.values()]
    texts += [evidence.quote for claim in document.claims for evidence in claim.evidence]
    scripts: defaultdict[str, list[str]] = defaultdict(list)
    for char in sorted(set("".join(texts))):
        if not char.isascii() and unicodedata.category(char)[0] in "LNPS":
            scripts[_script(char)].append(char)
    missing = sorted(name for name, chars in scripts.items() if not _can_draw(chars))
    if not missing:
        return []
    message = (
        f"No installed font has these characters: {', '.join(missing[:_SCRIPTS_NAMED])}. "
        "They show as boxes. Install the Noto fonts, or export as HTML or Word."
    )
    return [ExportWarning(code=WarningCode.FONT_MISSING, message=message)]


def _logo_data(document: Document) -> Data | None:
    if document.logo is None:
        return None
    width, _ = document.logo.fitted(130, 36)
    return {
        "bytes": list(document.logo.png),
        "width": width,
        "alt": document.organisation or "Logo",
    }


def _part_data(part: Inline, too_long: re.Pattern[str]) -> Data:
    match part:
        case Span():
            return vars(part) | {"text": too_long.sub(_breakable, part.text)}
        case Cite():
            return {"text": part.text, "source": part.source}
        case Mark():
            return {"text": part.text, "colour": colour_name(part.name)}
        case _:
            assert_never(part)


def _breakable(word: re.Match[str]) -> str:
    return "\u200b".join(re.findall(r".{1,4}", word[0]))


def _script(char: str) -> str:
    if not char.isalpha():
        return "symbols"
    name = unicodedata.name(char, "OTHER").replace("-", " ").split()[0]
    return _SCRIPT_NAMES.get(name, name.title())


def _can_draw(chars: Iterable[str]) -> bool:
    """Typst draws a box for a missing glyph and says nothing, unless it is writing PDF/A."""
    try:
        typst.compile(
            b"#set document(date: datetime(year: 2000, month: 1, day: 1))\n#sys.inputs.text",
            font_paths=_fonts(),
            sys_inputs={"text": " ".join(chars)},
            pdf_standards="a-2b",
        )
    except typst.TypstError:
        return False
    return True


@cache
def _fonts() -> Any:
    return typst.Fonts()
