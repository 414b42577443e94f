"""Cut parsed text into sentences, each tied to its claim.

Parsing loses offsets, so a claim is found again by its letters and digits alone: emphasis,
escapes, citations and the borders of cells change none of them.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from news_agent.contract.answers import Claim
from news_agent.exports.document import Inline, Line, Mark, Sentence, Span
from news_agent.text.marks import marks_of

_NOT_TEXT = "\ufffc"
_SIGNS = "\"'-+−~<>≈¿¡#@=*_"


def tie(cells: Sequence[Sequence[Inline]], claims: Sequence[Claim], language: str) -> list[Line]:
    """One line for each cell. `claims` come in order, and their text is plain."""
    text = "\n".join(map(_flat, cells))
    owners = _owners(text, claims)
    lines, offset = [], 0
    for cell in cells:
        size = len(_flat(cell))
        lines.append(_cut(cell, owners[offset : offset + size], claims))
        offset += size + 1
    for claim in claims:
        for name in marks_of(claim):
            _keep_mark(claim, Mark(name, language), lines)
        if claim.review:
            _keep_mark(claim, Mark("ruled", language), lines)
    return list(lines)


def _flat(parts: Sequence[Inline]) -> str:
    return "".join(part.text if isinstance(part, Span) else _NOT_TEXT for part in parts)


def _owners(text: str, claims: Sequence[Claim]) -> list[int | None]:
    """For each character, the index of the claim that it belongs to."""
    places = [place for place, char in enumerate(text) if char.isalnum()]
    letters = "".join(text[place] for place in places)
    owners: list[int | None] = [None] * len(text)
    cursor = 0
    for index, claim in enumerate(claims):
        wanted = "".join(filter(str.isalnum, claim.text))
        if not wanted or (found := letters.find(wanted, cursor)) < 0:
            continue
        cursor = found + len(wanted)
        start = _opening(text, places[found]) if found else 0
        end = _opening(text, places[cursor]) if cursor < len(places) else len(text)
        owners[start:end] = [index] * (end - start)
    return owners


def _opening(text: str, place: int) -> int:
    """Steps back over what opens a sentence before its first letter: `“$5`, `(`."""
    while place and (
        text[place - 1] in _SIGNS or unicodedata.category(text[place - 1]) in ("Ps", "Pi", "Sc")
    ):
        place -= 1
    return place


def _cut(
    cell: Sequence[Inline], owners: Sequence[int | None], claims: Sequence[Claim]
) -> list[Sentence]:
    pieces: list[tuple[int | None, Inline]] = []
    offset = 0
    for part in cell:
        if isinstance(part, Span):
            start = 0
            for owner, run in groupby(owners[offset : offset + len(part.text)]):
                end = start + len(list(run))
                pieces.append((owner, replace(part, text=part.text[start:end])))
                start = end
            offset += len(part.text)
        else:
            pieces.append((owners[offset], part))
            offset += 1
    return [
        Sentence(_joined([part for _, part in run]), None if owner is None else claims[owner])
        for owner, run in groupby(pieces, key=lambda piece: piece[0])
    ]


def _joined(parts: Sequence[Inline]) -> list[Inline]:
    joined: list[Inline] = []
    for style, run in groupby(parts, lambda p: replace(p, text="") if isinstance(p, Span) else 0):
        if isinstance(style, Span):
            joined.append(replace(style, text="".join(part.text for part in run)))
        else:
            joined += run
    return joined


def _keep_mark(claim: Claim, mark: Mark, lines: Sequence[list[Sentence]]) -> None:
    """A claim shows its mark even if the Markdown lost it, as past a row's last cell."""
    own = [(line, i) for line in lines for i, each in enumerate(line) if each.claim is claim]
    if own and not any(mark in line[i].parts for line, i in own):
        line, index = own[-1]
        parts = line[index].parts
        spaced: list[Inline] = (
            [mark, Span(" ")] if parts[-1].text.endswith(" ") else [Span(" "), mark]
        )
        line[index] = Sentence([*parts, *spaced], claim)
