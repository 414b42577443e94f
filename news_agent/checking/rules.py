"""What code can prove of a sentence: that it is a copy, or a copy with something put in."""

import re
from collections.abc import Iterator

from news_agent.checking.cases import Case, Finding
from news_agent.checking.passages import Passage, SourceText, comparable
from news_agent.text.figures import Figure, find_figures
from news_agent.text.language import detect_language
from news_agent.text.markdown import escape_markdown
from news_agent.text.sentences import needs_context
from news_agent.text.words import count_words

NAME = "rules"

_LONGEST_CLAIM = 2000
_CANDIDATES = 5
_SHORTEST_QUOTATION = 3
_TIMES = ("year", "hours", "days", "weeks", "months", "years")
_QUOTATION = re.compile(r'"[^"]+"|“[^“”]+”|„[^„“]+“|«[^«»]+»|「[^「」]+」')
_OMISSION = re.compile(r"\.{3}|…|\[[^\]]*\]|\([^)]*\)")
_RELATIVE_DAY = re.compile(
    r"\b(?:today|tonight|yesterday|tomorrow|(?:this|last|next) "
    r"(?:morning|afternoon|evening|night|week|weekend))\b",
    re.IGNORECASE,
)


def prove(case: Case) -> Finding | None:
    """Give the verdict that needs no reader, if there is one."""
    if len(case.statement) > _LONGEST_CLAIM:
        why = f"At over {_LONGEST_CLAIM:,} characters this is too long to check as one claim."
        return Finding("unsure", why, [], NAME)
    for source in case.sources:
        original = source.original_of(case.statement)
        if original and not (may_be_stale(case, source) or is_displaced(case, source)):
            return Finding("supported", "The source says this word for word.", [original], NAME)
    figures = find_figures(case.statement)
    if figures or _QUOTATION.search(case.statement):
        for passage in case.ranked[:_CANDIDATES]:
            if reason := _other_figure(case, figures, passage) or _other_quotation(case, passage):
                return Finding("unsupported", escape_markdown(reason), [], NAME, against=[passage])
    return None


def is_misquoted(case: Case) -> bool:
    """Tell whether the sentence has a quotation that no source has, and that is no translation."""
    if all(count_words(part) < _SHORTEST_QUOTATION for part in _missing_quotations(case)):
        return False
    languages = {detect_language(source.document.text[:400]) for source in case.sources}
    return all(detect_language(case.statement, language) == language for language in languages)


def has_new_figure(case: Case, *, times: bool = False) -> bool:
    """Tell whether the sentence has digits for an amount that none of its sources gives.

    Years and lengths of time count only with `times`, as a reader may work them out.
    """
    return any(
        not _is_given(figure, case) and not (figure.unit == "year" and _has_year(figure, case))
        for figure in find_figures(case.statement)
        if any(map(str.isdigit, figure.text)) and (times or figure.unit not in _TIMES)
    )


def _has_year(year: Figure, case: Case) -> bool:
    """Look within the sources' dates too, whose numbers are no figures."""
    digits = f"{year.value:.0f}"
    return any(digits in f"{one.document.text} {one.source.published}" for one in case.sources)


def may_be_stale(case: Case, source: SourceText) -> bool:
    """Tell whether the sentence has a word such as "yesterday" and the source is not of today."""
    published = source.source.published
    if case.today is None or (published and published.date() == case.today):
        return False
    return _RELATIVE_DAY.search(case.statement) is not None


def is_displaced(case: Case, source: SourceText) -> bool:
    """Tell whether a copy leans on the sentence before it, and has been put after another."""
    original = source.original_of(case.statement)
    if not (original and (case.previous or case.heading) and needs_context(original.text)):
        return False
    if original.position == 0:
        # What opens a source may open a text too, under any heading.
        return case.previous != case.heading
    before = source.passages[original.position - 1].text.lstrip("# ")
    return comparable(before) != comparable(case.previous)


def _other_figure(case: Case, figures: list[Figure], passage: Passage) -> str | None:
    if not figures or len(figures) != len(passage.figures):
        return None
    if _around(case.statement, figures) != _around(passage.text, passage.figures):
        return None
    for own, theirs in zip(figures, passage.figures, strict=True):
        # A source that gives this figure too, such as a later count, needs reading.
        if not _is_given(own, case):
            return f"The source gives {theirs.text}, not {own.text}."
    return None


def _around(text: str, figures: list[Figure]) -> str:
    """Give the sentence with a blank for each figure."""
    for figure in reversed(figures):
        text = f"{text[: figure.start]}\0{text[figure.end :]}"
    return comparable(text)


def _is_given(figure: Figure, case: Case) -> bool:
    return any(passage.gives(figure) for source in case.sources for passage in source.passages)


def _other_quotation(case: Case, passage: Passage) -> str | None:
    own, theirs = (_QUOTATION.sub("\0", text) for text in (case.statement, passage.text))
    is_copy = "\0" in own and count_words(own) > 2 and comparable(own) == comparable(theirs)
    return "The source quotes other words." if is_copy and any(_missing_quotations(case)) else None


def _missing_quotations(case: Case) -> Iterator[str]:
    for quotation in _QUOTATION.findall(case.statement):
        for part in _OMISSION.split(quotation[1:-1]):
            has_words = any(map(str.isalnum, part))
            if has_words and not any(source.has_words(part) for source in case.sources):
                yield part
