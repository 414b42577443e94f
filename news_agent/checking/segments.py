"""Cut Markdown into sentences and the structure around them, as it arrives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from news_agent.checking.cases import Case, Finding
from news_agent.checking.passages import SourceText
from news_agent.text.citations import CITATION, cited_ids, without_citations
from news_agent.text.figures import find_figures
from news_agent.text.marks import ANY_MARK, without_marks
from news_agent.text.phrases import translations
from news_agent.text.sentences import split_sentences
from news_agent.text.words import count_words

Shape = Literal["sentence", "heading", "table_head", "row"]

_LINK = re.compile(r"\[([^\[\]]{0,400})\]\([^()\s]{0,2000}\)|https?://\S+")
_EMPHASIS = re.compile(r"\\(?=\W|_)|(?<!\\)(?:[*`]+|~~|(?<!\w)_+|_+(?!\w))")
_CITATION_OR_MARK = re.compile(f"{CITATION.pattern}|{ANY_MARK.pattern}")
_HEADING = re.compile(r"\s*(#{1,6})\s")
_BOLD = re.compile(r"\*\*[^*]{1,200}\*\*:?")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_STOP = re.compile(r"[.!?…。！？؟۔।॥።։។။\u0e01-\u0e4e]")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_CLOSERS = frozenset(" \t.!?…。！？:;,")
_BELOW_ALL_HEADINGS = 7
_LONGEST_LABEL = 3
# Briefs are told to use these headings, which need no check.
_OWN_HEADINGS = frozenset(
    title.casefold()
    for key in ("executive_summary", "key_findings", "disagreements", "knowledge_gaps")
    for title in translations(key)
)
# A longer sentence is split only when its line ends, so that the work stays linear.
_LONGEST_WAIT = 1000


@dataclass(frozen=True)
class Segment:
    """The text is `gap + marker + text + closer`, for one segment after another."""

    shape: Shape
    gap: str
    marker: str
    """The indent and bullet of a list item, or the opening of a table row."""
    text: str
    closer: str = ""
    opens_line: bool = True
    level: int = 0
    """Of a heading."""
    statement: str = ""
    """What there is to check, as plain text; empty for mere structure."""
    heading: str = ""
    previous: str = ""

    @property
    def cited(self) -> list[int]:
        return cited_ids(self.text)

    @property
    def is_lead_in(self) -> bool:
        return self.shape == "sentence" and self.text.rstrip("*_").endswith((":", "："))

    @property
    def is_label(self) -> bool:
        """Whether its form announces what follows: a heading, a lead-in or a few words in bold."""
        return self.shape == "heading" or self.is_lead_in or bool(_BOLD.fullmatch(self.text))

    def case(self, sources: Sequence[SourceText], today: date | None = None) -> Case:
        """Open its case. One that cites no known source is tested against them all."""
        by_id = {source.id: source for source in sources}
        cited = [source_id for source_id in self.cited if source_id in by_id]
        tested = [by_id[source_id] for source_id in cited] or sources
        place = self.heading, self.previous, today
        return Case(self.statement, cited, tested, *place, bool(cited), self.shape == "heading")

    def asserts(self, case: Case, finding: Finding) -> bool:
        """Tell whether it is a claim. A judge says so; where none has, nearly everything is."""
        if not finding.is_unread or case.is_claim:
            return finding.kind is not None
        if gives_figure(self.statement):
            return True
        is_short = count_words(self.statement) <= _LONGEST_LABEL
        is_talk = not case.sources or self.statement.endswith(("?", "？", "؟"))
        return not (is_talk or self.level == 1 or (self.is_label and is_short))


def gives_figure(statement: str) -> bool:
    """Tell whether it has a number that a mere label would not have."""
    figures = find_figures(statement)
    return any(one.unit not in ("year", "ordinal") and one.value != 1 for one in figures)


def plain_text(sentence: str) -> str:
    """Give a sentence without its citations, marks, links and emphasis."""
    text = _LINK.sub(lambda found: found[1] or "", without_citations(without_marks(sentence)))
    return _EMPHASIS.sub("", text).strip()


def claim_span(sentence: str) -> tuple[int, int]:
    """Find the sentence within the citations and marks at its ends, and after any `#`."""
    heading = _HEADING.match(sentence)
    start, end = heading.end() if heading else 0, len(sentence)
    citations = list(_CITATION_OR_MARK.finditer(sentence))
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
    def __init__(self, question: str = "") -> None:
        """`question` is what the text answers: a bare "No." means nothing without it."""
        self._gap = ""
        self._line = ""
        self._given = 0
        self._columns: list[str] | None = None
        self._heading = self._lead_in = ""
        self._previous = question

    def feed(self, text: str, *, last: bool = False) -> list[Segment]:
        """Give the segments that are now complete."""
        return [self._placed(segment) for segment in self._cut(text, last=last)]

    def _placed(self, segment: Segment) -> Segment:
        """Add what there is to check in a segment, and what it stands under and after."""
        statement = segment.statement or plain_text(segment.text[claim_span(segment.text)[0] :])
        if segment.shape == "table_head" or not any(map(str.isalnum, statement)):
            return segment
        if segment.text.startswith(("```", "~~~")):
            return segment
        if segment.shape == "heading":
            self._heading = self._lead_in = ""
        elif segment.opens_line and not segment.marker.strip():
            self._lead_in = ""
        heading = " › ".join(filter(None, (self._heading, self._lead_in)))
        previous, self._previous = self._previous, statement
        if segment.shape == "heading":
            self._heading = statement
            if statement.casefold() in _OWN_HEADINGS:
                return segment
        elif segment.is_lead_in:
            self._lead_in = statement
        return replace(segment, statement=statement, heading=heading, previous=previous)

    def _cut(self, text: str, *, last: bool) -> list[Segment]:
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
        """Find the sentences of a line that have not yet been given."""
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
            segments.append(Segment("sentence", gap, marker, text, opens_line=not self._given))
            self._given = end
        return segments

    def _row(self, line: str) -> Segment:
        line = line.rstrip()
        text = line.strip(" \t|")
        inner = line.strip().removeprefix("|").removesuffix("|")
        cells = [plain_text(cell) for cell in re.split(r"(?<!\\)\|", inner)]
        is_head = self._columns is None and not CITATION.search(line)
        if self._columns is None:
            self._columns = cells if is_head else []
        if is_head or _TABLE_RULE.fullmatch(line):
            return Segment("table_head", self._gap, "", line)
        # A cell means nothing without the name of its column.
        for at, column in enumerate(self._columns[: len(cells)]):
            if column and cells[at]:
                cells[at] = f"{column}: {cells[at]}"
        marker, _, closer = line.partition(text)
        statement = " | ".join(filter(None, cells))
        return Segment("row", self._gap, marker, text, closer, statement=statement)


def _heading_level(line: str) -> int:
    if heading := _HEADING.match(line):
        return len(heading[1])
    is_title = _BOLD.fullmatch(line.strip()) and not line.rstrip("*: ").endswith((".", "!", "。"))
    return _BELOW_ALL_HEADINGS if is_title else 0
