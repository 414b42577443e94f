"""Cut Markdown into sentences and the structure around them, as it arrives."""

import re
from dataclasses import dataclass
from typing import Literal

from news_agent.checking.statements import assertion_of, plain_text
from news_agent.text.citations import CITATION, cited_ids, without_citations
from news_agent.text.sentences import split_sentences

Kind = Literal["sentence", "heading", "table_head", "row"]

_HEADING = re.compile(r"\s*(#{1,6})\s")
_BOLD_LINE = re.compile(r"\s*\*\*[^*]{0,100}[^*.!。]\*\*:?\s*|\s*(?:[A-Z][a-z]+ ?){1,4}")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_STOP = re.compile(r"[.!?…。！？؟۔।॥።։។။\u0e01-\u0e4e]")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_CLOSERS = frozenset(" \t.!?…。！？:;,")
_BELOW_ALL_HEADINGS = 7
# A longer sentence is split only when its line ends, so that the work stays linear.
_LONGEST_WAIT = 1000


@dataclass(frozen=True)
class Segment:
    """The text is `gap + marker + text + closer`, for one segment after another."""

    kind: Kind
    gap: str
    marker: str
    """The indent and bullet of a list item, or the opening of a table row."""
    text: str
    closer: str = ""
    opens_line: bool = True
    level: int = 0
    """Of a heading."""
    statement: str = ""
    """What there is to check; empty for what is no claim."""

    @property
    def cited(self) -> list[int]:
        return cited_ids(self.text)


def claim_span(sentence: str) -> tuple[int, int]:
    """The sentence within the citations at its two ends."""
    start, end = 0, len(sentence)
    citations = list(CITATION.finditer(sentence))
    for citation in citations:
        if not sentence[start : citation.start()].strip():
            start = citation.end()
    for citation in reversed(citations):
        if citation.start() < start or not _CLOSERS.issuperset(sentence[citation.end() : end]):
            break
        end = citation.start()
    inner = sentence[start:end]
    return end - len(inner.lstrip()), start + len(inner.rstrip())


def claim_text(sentence: str) -> str:
    start, end = claim_span(sentence)
    return without_citations(sentence[start:end])


class Segmenter:
    def __init__(self) -> None:
        self._gap = ""
        self._line = ""
        self._given = 0
        self._columns: list[str] | None = None

    def feed(self, text: str, *, last: bool = False) -> list[Segment]:
        """The segments that are now complete."""
        *whole_lines, rest = (self._line + text).split("\n")
        segments = []
        for line in whole_lines:
            segments += self._end_line(line)
        self._line = rest
        if last:
            return segments + self._end_line(rest)
        if len(rest) - self._given < _LONGEST_WAIT and _STOP.search(rest, self._given):
            # Whether a dot ends a sentence depends on the whole of the next word.
            known = rest if _UNSPACED.match(rest[-1]) else rest.rpartition(" ")[0]
            segments += self._sentences(known, self._spans(known)[:-1])
        return segments

    def _end_line(self, line: str) -> list[Segment]:
        if line.lstrip().startswith("|"):
            segments = [self._row(line)]
        else:
            self._columns = None
            if not self._given and (level := _heading_level(line)):
                segments = [Segment("heading", self._gap, "", line.rstrip(), level=level)]
            else:
                segments = self._sentences(line, self._spans(line))
        self._gap = (
            line[len(line.rstrip()) :] if segments or self._given else self._gap + line
        ) + "\n"
        self._given = 0
        return segments

    def _spans(self, line: str) -> list[tuple[int, int]]:
        """Of the sentences not yet given."""
        if not self._given:
            return split_sentences(line)
        rest = line[self._given :].lstrip()
        at = len(line) - len(rest) - 1
        # The filler keeps the rest of a line from being read as a heading, list item or row.
        spans = split_sentences("\0" + rest) if rest else []
        return [(at + max(start, 1), at + end) for start, end in spans]

    def _sentences(self, line: str, spans: list[tuple[int, int]]) -> list[Segment]:
        segments = []
        for start, end in spans:
            before, text = line[self._given : start], line[start:end]
            gap, marker = (before, "") if self._given else (self._gap, before)
            segments.append(
                Segment(
                    "sentence",
                    gap,
                    marker,
                    text,
                    opens_line=not self._given,
                    statement=assertion_of(text),
                )
            )
            self._given = end
        return segments

    def _row(self, line: str) -> Segment:
        line = line.rstrip()
        text = line.strip(" \t|")
        cells = [plain_text(cell) for cell in text.split("|")]
        is_head = self._columns is None and not CITATION.search(line)
        if self._columns is None:
            self._columns = cells if is_head else []
        if is_head or _TABLE_RULE.fullmatch(line):
            return Segment("table_head", self._gap, "", line)
        # A bare number means nothing without the name of its column.
        for at, column in enumerate(self._columns[: len(cells)]):
            if cells[at].replace(",", "").isdigit() and len(column) > 2:
                cells[at] += f" {column.lower()}"
        marker, _, closer = line.partition(text)
        statement = " | ".join(filter(None, cells))
        return Segment("row", self._gap, marker, text, closer, statement=statement)


def _heading_level(line: str) -> int:
    if heading := _HEADING.match(line):
        return len(heading[1])
    is_title = _BOLD_LINE.fullmatch(line.strip()) and not re.search(r"\d", line)
    return _BELOW_ALL_HEADINGS if is_title else 0
