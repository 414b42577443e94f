"""Put checked segments back together, leaving no hole where one was taken out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from news_agent.checking.segments import Segment, claim_span, claim_text
from news_agent.contract.answers import Claim
from news_agent.text.citations import cite, without_citations
from news_agent.text.marks import mark, marks_of

# A stop after a whole word; that of "U.S." or "Inc." must stay where it is.
_PLAIN_STOP = re.compile(r"(?:(?<=\b[a-z]{2})|(?<=[a-z]{3})|(?<=[\d%]))\.$|[。:]$")
_NUMBER = re.compile(r"\d+(?=[.)])")


@dataclass
class _Introduction:
    """A heading, table head, label or lead-in: it is written once something follows it."""

    segment: Segment
    claim: Claim | None
    lost_content: bool = False

    def introduces(self, following: Segment) -> bool:
        own = self.segment
        if own.shape == "heading":
            return following.shape != "heading" or following.level > own.level
        if own.shape == "table_head":
            return following.shape == "row"
        if own.marker.strip():
            return _indent(following) > _indent(own)
        return bool(following.marker.strip()) or following.shape == "table_head"


class Composer:
    def __init__(self, language: str) -> None:
        self._language = language
        self.body = ""
        self.claims: list[Claim] = []
        self._waiting: list[_Introduction] = []
        self._omitted: Segment | None = None
        """Holds the gap and marker of what was just taken out."""
        self._has_holes = False
        self._numbers: dict[int, int] = {}
        """The last number of each numbered list that is open, by indent."""
        self._in_list = False

    def add(self, segment: Segment, claim: Claim | None) -> None:
        if self._omitted and not without_citations(segment.text):
            self.omit(segment)  # The citations of what was taken out, on a line of their own.
            return
        if segment.opens_line or not self._waiting:
            self._drop_orphans(segment)
        segment = self._close_hole(segment)
        is_label = segment.is_lead_in or (segment.is_label and claim is None)
        if is_label or segment.shape in ("heading", "table_head"):
            self._waiting.append(_Introduction(segment, claim))
        else:
            self._write_waiting()
            self._write(segment, claim)

    def omit(self, segment: Segment) -> None:
        self._omitted, self._has_holes = self._close_hole(segment), True
        for introduction in self._waiting:
            introduction.lost_content = True

    def close(self) -> None:
        self._drop_orphans(None)
        self._write_waiting()

    def _drop_orphans(self, following: Segment | None) -> None:
        while self._waiting and (last := self._waiting[-1]).lost_content:
            if following and last.introduces(following):
                break
            hole, orphan = self._omitted, self._waiting.pop().segment
            # The orphan's hole joins the one after it, and the wider gap stays.
            self._omitted = orphan if hole is None else replace(orphan, gap=_wider(orphan, hole))

    def _close_hole(self, segment: Segment) -> Segment:
        hole, self._omitted = self._omitted, None
        if hole is None:
            return segment
        if not segment.opens_line:
            return replace(segment, gap=hole.gap, marker=hole.marker, opens_line=hole.opens_line)
        return replace(segment, gap=_wider(segment, hole))

    def _write_waiting(self) -> None:
        for introduction in self._waiting:
            self._write(introduction.segment, introduction.claim)
        self._waiting = []

    def _write(self, segment: Segment, claim: Claim | None) -> None:
        text, gap = segment.text, segment.gap
        if self.body.endswith("]") and text.startswith("("):
            gap = gap or " "  # Or the mark before would become a link.
        self.body += (gap if self.body else "") + self._marker(segment)
        if claim:
            if claim.sources and claim.kind == "fact" and not (segment.cited or segment.is_label):
                text = with_citations(text, claim.sources, before_stop=segment.shape == "sentence")
            start, end = (len(self.body) + at for at in claim_span(text))
            place = {
                "id": len(self.claims) + 1,
                "text": claim_text(text),
                "start": start,
                "end": end,
            }
            self.claims.append(claim.model_copy(update=place))
            text += "".join(f" {mark(name, self._language)}" for name in marks_of(claim))
        self.body += text + segment.closer

    def _marker(self, segment: Segment) -> str:
        marker, indent = segment.marker, _indent(segment)
        if not segment.opens_line:
            return marker
        if not self._in_list and marker.strip() and indent > 3:
            marker = marker.lstrip()  # Its parent is gone, and the indent would make it code.
        else:
            self._in_list = bool(marker.strip()) or (self._in_list and indent > 0)
        last = self._numbers.get(indent, 0)
        self._numbers = {outer: n for outer, n in self._numbers.items() if outer < indent}
        if _NUMBER.search(marker):
            self._numbers[indent] = last + 1
        return _NUMBER.sub(str(last + 1), marker) if self._has_holes else marker


def with_citations(text: str, source_ids: Sequence[int], *, before_stop: bool = True) -> str:
    """End a sentence with citations of these sources."""
    stop = _PLAIN_STOP.search(text) if before_stop else None
    at = stop.start() if stop else len(text)
    return f"{text[:at]} {cite(source_ids)}{text[at:]}" if source_ids else text


def _wider(one: Segment, other: Segment) -> str:
    return max(one.gap, other.gap, key=lambda gap: gap.count("\n"))


def _indent(segment: Segment) -> int:
    return len(segment.marker) - len(segment.marker.lstrip())
