"""A text that is filtered, streamed and checked while it is still being written."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

from news_agent.checking.cases import Case, Dossier, Finding
from news_agent.checking.checked_text import CheckedText
from news_agent.checking.checker import BATCH, RunChecker
from news_agent.checking.citation_filter import CitationFilter
from news_agent.checking.composer import Composer
from news_agent.checking.segments import Segment, Segmenter, claim_text
from news_agent.checking.statements import states_particulars
from news_agent.contract.answers import Claim
from news_agent.contract.events import ClaimEvent, LoggedEvent, TokenEvent
from news_agent.retrieval.documents import Document

# How long a sentence waits for others to share a model call. In strict mode the reader waits too.
_LINGER_SECONDS = 1.0
_STRICT_LINGER_SECONDS = 0.35


@dataclass
class _Entry:
    segment: Segment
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
    ) -> None:
        self._checker = checker
        self._emit = emit
        self._strict = strict and checker is not None
        self._filter = CitationFilter(documents, allowed_urls)
        self._segmenter = Segmenter()
        self._dossier = Dossier(documents, today)
        self._has_sources = bool(documents)
        self._composer = Composer()
        self._text = ""
        self._ended = False
        self._previous = ""
        self._sent = 0
        self._left_out: list[Claim] = []
        self._unwritten: deque[_Entry] = deque()
        self._batch: list[tuple[_Entry, Case]] = []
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
        """The filtered draft, without marks. A new `Draft` fed with it goes on from here."""
        if not self._ended:
            self._ended = True
            self._take(self._filter.feed("", last=True), last=True)
            self._send_batch()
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
        entry = _Entry(segment)
        self._unwritten.append(entry)
        after, self._previous = self._previous, segment.text
        if self._checker is None or not (statement := self._dossier.statement_of(segment)):
            return
        # With no sources the text is conversation, and most of it asserts nothing.
        if not self._has_sources and not states_particulars(statement):
            return
        entry.case = self._dossier.open_case(statement, cited=segment.cited, after=after)
        if self._checker.is_settled(entry.case):
            entry.finding = entry.case.by_rules
            return
        self._batch.append((entry, entry.case))
        if len(self._batch) == BATCH:
            self._send_batch()
        elif self._timer is None:
            linger = _STRICT_LINGER_SECONDS if self._strict else _LINGER_SECONDS
            self._timer = asyncio.get_running_loop().call_later(linger, self._send_batch)

    def _send_batch(self) -> None:
        if self._timer:
            self._timer.cancel()
        batch, self._batch, self._timer = self._batch, [], None
        if batch and self._checker:
            self._tasks.append(asyncio.create_task(self._check(self._checker, batch)))

    async def _check(self, checker: RunChecker, batch: list[tuple[_Entry, Case]]) -> None:
        findings = await checker.settle([case for _, case in batch])
        for (entry, _), finding in zip(batch, findings, strict=True):
            entry.finding = finding
        self._write_what_is_decided()

    def _write_what_is_decided(self) -> None:
        while self._unwritten and (self._unwritten[0].finding or not self._unwritten[0].case):
            entry = self._unwritten.popleft()
            claim = None
            if entry.case and entry.finding:
                claim = self._dossier.claim(
                    claim_text(entry.segment.text), entry.case, entry.finding
                )
            if claim and claim.verdict == "unsupported" and self._strict:
                self._left_out.append(claim)
                self._composer.omit(entry.segment)
                continue
            self._composer.add(entry.segment, claim)
            self._release()
            if claim:
                # Offsets belong to the answer, in which this text may be only one part.
                placed = self._composer.claims[-1]
                self._emit(ClaimEvent(claim=placed.model_copy(update={"start": None, "end": None})))

    def _release(self) -> None:
        if self._strict and (text := self._composer.body[self._sent :]):
            self._sent += len(text)
            self._emit(TokenEvent(text=text))
