"""Citations: the one form that we write, `[3]`, and the many that models do."""

import re
from collections.abc import Iterable

CITATION = re.compile(r"\[([0-9]{1,9})\](?!\()")
_SPACED_CITATION = re.compile(rf"[ \t]?{CITATION.pattern}")

_LABEL = (
    r"(?:(?:source|fuente|quelle|fonte|bron|ref|reference|doc|document|citation|cite|article)[sn]?"
    r"|src|s|источник|来源|來源|出典|출처)?[ .:_-]{0,2}(?:ids?[ :=]{0,3})?[#^\"']?"
)
_NUMBERS = r"(\d{1,9})(?: ?[-–—] ?(\d{1,9}))?"
_ENTRY = re.compile(rf"{_LABEL}{_NUMBERS}[\"']?(?:(?::\d+)?†.*)?", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;，、&]|\b(?:and|und|et|y|e)\b")
_PAGE = re.compile(r"(?:pp?|page|para|paragraph)\.? ?[\d-]+")


def cited_ids(text: str) -> list[int]:
    """Each id once, by first appearance."""
    return list(dict.fromkeys(int(number) for number in CITATION.findall(text)))


def without_citations(text: str) -> str:
    return _SPACED_CITATION.sub("", text).strip()


def cite(source_ids: Iterable[int]) -> str:
    return "".join(f"[{source_id}]" for source_id in source_ids)


def parse_citation(inside: str) -> list[range] | None:
    """The ids meant by the inside of a bracket (`1, 2`, `1-3`, `Source 3`), or None for prose."""
    ranges = []
    for part in filter(None, map(str.strip, _SEPARATOR.split(inside))):
        if entry := _ENTRY.fullmatch(part):
            ranges.append(range(int(entry[1]), int(entry[2] or entry[1]) + 1))
        elif not (ranges and _PAGE.fullmatch(part)):
            return None
    return ranges or None
