"""A text that is filtered, streamed and checked while it is still being written."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import takewhile
from typing import Self

from news_agent.checking import batches
from news_agent.checking.cases import Case, Finding, record
from news_agent.checking.checked_text import CheckedText
from news_agent.checking.checker import RunChecker
from news_agent.checking.citation_filter import CitationFilter
from news_agent.checking.composer import Composer
from news_agent.checking.model_judge import INSTRUCTION_TOKENS
from news_agent.checking.passages import SourceText, cover
from news_agent.checking.segments import Segment, Segmenter, claim_text
from news_agent.contract.answers import Claim
from news_agent.contract.events import ClaimEvent, LoggedEvent, TokenEvent
from news_agent.retrieval.documents import Document

# Each call reads its sources again. So sentences wait for the end of the text, when they can be
# grouped by source, unless the writer takes longer than this.
_WAIT_SECONDS = 5.0
# In strict mode the reader sees nothing before the first verdict.
_FIRST_STRICT_WAIT_SECONDS = 0.4
_CALLS_KEPT_FOR_THE_END = 2
# The checks may read this many times what the writer did: the sources and its instructions.
_READING_SHARE = 1.5
_WRITER_PROMPT_TOKENS = 550
_LATER_TEXT_TOKENS = 300


@dataclass
class _Entry:
    segment: Segment
    at: int
    case: Case | None = None
    finding: Finding | None = None


class Draft:
    """Use it with `async with`: leaving the block cancels the checks that are still under way."""

    def __init__(
        self,
        documents: Sequence[Document],
        checker: RunChecker | None,
        emit: Callable[[LoggedEvent], None],
        *,
        strict: bool,
        today: date | None = None,
        allowed_urls: Iterable[str] = (),
        language: str = "en",
        question: str = "",
        calls: int = 4,
    ) -> None:
        """`language` is that of the marks, and `calls` the most of the run's that it may use."""
        self._checker = checker
        self._emit = emit
        self._strict = strict and checker is not None
        self._filter = CitationFilter(documents, allowed_urls)
        self._segmenter = Segmenter(question)
        self._sources = [SourceText(document) for document in documents]
        self._today = today
        self._composer = Composer(language)
        self._calls_left = max(1, min(calls, checker.calls_left)) if checker else 0
        self._evidence_tokens = batches.cost([Case("", [], self._sources)])
        self._tokens_left = _READING_SHARE * (
            self._evidence_tokens - INSTRUCTION_TOKENS + _WRITER_PROMPT_TOKENS
        )
        self._text = ""
        self._ended = False
        self._sent = self._announced = 0
        self._follows_a_hole = False
        self._left_out: list[Claim] = []
        self._unwritten: deque[_Entry] = deque()
        self._waiting: list[tuple[_Entry, Case]] = []
        self._segments: list[Segment] = []
        self._timer: asyncio.TimerHandle | None = None
        self._tasks: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.abandon()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def abandon(self) -> None:
        """Stop checking, so that no further event comes."""
        if self._timer:
            self._timer.cancel()
        for task in self._tasks:
            task.cancel()

    def feed(self, chunk: str) -> None:
        self._take(self._filter.feed(chunk), last=False)

    def end(self) -> str:
        """Give the filtered draft, without marks. A new `Draft` fed with it goes on from here."""
        if not self._ended:
            self._ended = True
            self._take(self._filter.feed("", last=True), last=True)
            self._send(len(self._waiting), self._calls_left)
        return self._text

    async def finish(self) -> CheckedText:
        self.end()
        await asyncio.gather(*self._tasks)
        self._composer.close()
        self._release()
        return CheckedText(
            body=self._composer.body, claims=self._composer.claims, left_out=self._left_out
        )

    def _take(self, text: str, *, last: bool) -> None:
        text = text if self._text else text.lstrip()
        self._text += text
        if text and not self._strict:
            self._emit(TokenEvent(text=text))
        for segment in self._segmenter.feed(text, last=last) if text or last else ():
            self._start_check(segment)
        self._write_what_is_decided()

    def _start_check(self, segment: Segment) -> None:
        entry = _Entry(segment, len(self._segments))
        self._segments.append(segment)
        self._unwritten.append(entry)
        if self._checker is None or not segment.statement:
            return
        entry.case = segment.case(self._sources, self._today)
        entry.finding = self._checker.known(entry.case)
        if entry.finding is None:
            self._waiting.append((entry, entry.case))
            if self._timer is None and self._calls_left > _CALLS_KEPT_FOR_THE_END:
                is_urgent = self._strict and not self._tasks
                seconds = _FIRST_STRICT_WAIT_SECONDS if is_urgent else _WAIT_SECONDS
                self._timer = asyncio.get_running_loop().call_later(seconds, self._send_early)

    def _send_early(self) -> None:
        """Send the first sentences that wait, as many as leave enough to pay for the rest."""
        read = [self._narrowed(*waiting) for waiting in self._waiting]
        spare = self._tokens_left - self._evidence_tokens - _LATER_TEXT_TOKENS
        count = sum(batches.cost(read[:n]) <= spare for n in range(1, len(read) + 1))
        # The first verdict of a strict text is worth its price, as nothing shows without it.
        self._send(max(count, self._strict and not self._tasks), calls=1)

    def _send(self, count: int, calls: int) -> None:
        if self._timer:
            self._timer.cancel()
        waiting, self._waiting, self._timer = self._waiting[:count], self._waiting[count:], None
        read = [self._narrowed(entry, case) for entry, case in waiting]
        for batch in batches.plan(read, calls=calls, tokens=self._tokens_left):
            cases = [read[at] for at in batch]
            self._calls_left -= 1
            self._tokens_left -= batches.cost(cases)
            check = self._check([waiting[at] for at in batch], cases)
            self._tasks.append(asyncio.create_task(check))

    def _narrowed(self, entry: _Entry, case: Case) -> Case:
        """Keep, for a sentence that cites nothing, the sources of its words and its neighbours."""
        if case.cited:
            return case
        before = next((s.cited for s in reversed(self._segments[: entry.at]) if s.cited), [])
        after = next((s.cited for s in self._segments[entry.at :] if s.cited), [])
        if entry.segment.is_lead_in:
            # It may sum up the whole of the list or table that it opens.
            block = takewhile(
                lambda s: s.marker or not s.opens_line, self._segments[entry.at + 1 :]
            )
            after = [source_id for segment in block for source_id in segment.cited] or after
        if not (near := (after or before) if entry.segment.is_label else (before or after)):
            return case
        by_words = cover(case.statement, case.ranked, most=1 if entry.segment.is_label else 3)
        likely = {*near, *(passage.source_id for passage in by_words)}
        kept = [source for source in case.sources if source.id in likely]
        return replace(case, sources=kept, skipped=[s for s in case.sources if s not in kept])

    async def _check(self, batch: list[tuple[_Entry, Case]], read: list[Case]) -> None:
        assert self._checker is not None
        findings = await self._checker.settle([case for _, case in batch], read)
        for (entry, _), finding in zip(batch, findings, strict=True):
            entry.finding = finding
        self._write_what_is_decided()

    def _write_what_is_decided(self) -> None:
        while self._unwritten and (self._unwritten[0].finding or not self._unwritten[0].case):
            entry = self._unwritten.popleft()
            segment, case, finding = entry.segment, entry.case, entry.finding
            claim = None
            if case and finding and segment.asserts(case, finding):
                claim = record(claim_text(segment.text), case, finding, self._sources)
            is_new = finding is not None and finding.kept is None
            is_refuted = self._strict and is_new and claim is not None and _is_refuted(claim)
            if claim and not is_refuted and self._is_orphan(entry):
                reason = "It makes no sense without the sentence before, which was left out."
                claim = claim.model_copy(update={"verdict": "unsure", "reason": reason})
            self._follows_a_hole = is_refuted or self._is_orphan(entry)
            if self._follows_a_hole:
                self._left_out += [claim] if claim else []
                self._composer.omit(segment)
            else:
                self._composer.add(segment, claim)
                self._release()

    def _is_orphan(self, entry: _Entry) -> bool:
        """Tell whether a sentence leans on one that was left out."""
        if not self._follows_a_hole or entry.finding is None:
            return False
        if entry.finding.is_unread:
            return not (entry.segment.opens_line or entry.segment.cited)
        return entry.finding.refers_back

    def _release(self) -> None:
        if self._strict and (text := self._composer.body[self._sent :]):
            self._sent += len(text)
            self._emit(TokenEvent(text=text))
        for claim in self._composer.claims[self._announced :]:
            # Offsets belong to the answer, in which this text may be only one part.
            self._emit(ClaimEvent(claim=claim.model_copy(update={"start": None, "end": None})))
        self._announced = len(self._composer.claims)


def _is_refuted(claim: Claim) -> bool:
    """Analysis is the writer's own, so it stays, with its marks, even on doubtful grounds."""
    return claim.verdict == "unsupported" and claim.kind != "analysis"
