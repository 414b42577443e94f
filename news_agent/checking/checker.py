"""Check sentences: the rules settle what they can prove, and a judge gets the rest."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Self

import structlog

from news_agent.checking import batches, rules
from news_agent.checking.cases import Case, Finding, Judge, record
from news_agent.checking.entailment import EntailmentModel
from news_agent.checking.local_judge import LocalJudge
from news_agent.checking.model_judge import ModelJudge
from news_agent.checking.passages import SourceText
from news_agent.checking.segments import Segment, Segmenter, claim_span, claim_text, plain_text
from news_agent.contract.answers import Claim
from news_agent.contract.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.models import ModelMisconfigured, RunModels
from news_agent.retrieval.documents import Document
from news_agent.settings import Settings
from news_agent.text.citations import cite, cited_ids, without_citations
from news_common.threads import in_thread, map_in_thread

log = structlog.get_logger()

_NO_JUDGE = (
    "No rule can settle this sentence, so a verdict needs a judge. Compare it with the "
    "closest passage yourself, or configure a model, or set NEWS_AGENT_CHECK_MODEL."
)
# Where nobody watches a stream, fewer and fuller calls read the sources less often.
_FULL_BATCH = 20
_COUNTED_AT_ONCE = 20_000
# Sources that users send may be books. Past these many tokens, their likeliest parts are read.
_ROOM_FOR_A_CALL = 12_000
_ROOM_FOR_ALL_CALLS = 60_000

Warn = Callable[[str, str], None]


class Checker:
    """One for the process: it holds the local model."""

    def __init__(self, local_model: EntailmentModel | None = None) -> None:
        self._local_model = local_model

    @classmethod
    async def open(cls, settings: Settings) -> Self:
        name = settings.check_model
        return cls(await asyncio.to_thread(EntailmentModel, name) if name else None)

    def for_run(self, models: RunModels | None, warn: Warn, *, calls: int = 3) -> "RunChecker":
        """Open the checks of a run, whose drafts share `calls` calls to the model."""
        judges: list[Judge] = [ModelJudge(models)] if models else []
        if self._local_model:
            judges.append(LocalJudge(self._local_model))
        return RunChecker(judges, warn, calls)


class RunChecker:
    """The checks of one run. It remembers verdicts, so a rewrite pays only for what it changed."""

    def __init__(self, judges: Sequence[Judge], warn: Warn, calls: int) -> None:
        """The first of `judges` that does not fail decides."""
        self.calls_left = calls
        self._judges = judges
        self._warn = warn
        self._has_warned = False
        self._decided: dict[tuple[str, str], tuple[Case, Finding]] = {}
        self._kept: dict[tuple[str, frozenset[int]], Finding] = {}

    def keep(self, body: str, claims: Sequence[Claim]) -> None:
        """Let an earlier version's verdicts stand for the sentences that come again unchanged."""
        for start, segment in sentences_at(body, None):
            claim = next((c for c in claims if _overlaps(c, start, segment)), None)
            key = segment.statement, frozenset(segment.cited)
            if claim is None and not segment.cited:
                self._kept[key] = Finding("unsure", "", [], rules.NAME, kind=None)
            elif claim and claim.text == claim_text(segment.text):
                self._kept[key] = Finding(
                    claim.verdict, claim.reason, [], claim.checked_by, claim.kind, kept=claim
                )

    def known(self, case: Case) -> Finding | None:
        """Give the finding that needs no call, if there is one."""
        if finding := self._still_stands(case) or rules.prove(case) or self._recall(case):
            return finding
        return None if self._judges else case.unread(_NO_JUDGE, rules.NAME)

    async def settle(self, cases: Sequence[Case], read: Sequence[Case] = ()) -> list[Finding]:
        """Have a judge read one batch. If none can, its sentences are `unsure`.

        `read` is the same cases with fewer sources, where not all are worth the reading.
        """
        self.calls_left -= 1
        failures = []
        for judge in self._judges:
            try:
                findings = await judge.decide(read or cases)
            except ModelMisconfigured:
                raise
            except NewsAgentError as error:
                log.warning("checker_failed", checker=judge.name, code=error.code)
                failures.append(error.message)
            else:
                for case, finding in zip(cases, findings, strict=True):
                    self._decided[case.statement, case.heading] = case, finding
                return findings
        if not self._has_warned:
            self._has_warned = True
            self._warn(WarningCode.CHECKER_FAILED, f"Some sentences went unchecked. {failures[0]}")
        reason = f"The check failed. {failures[0]}"
        return await map_in_thread(lambda case: case.unread(reason, self._judges[0].name), cases)

    async def check_claims(
        self,
        claims: Sequence[str],
        documents: Sequence[Document],
        *,
        today: date | None = None,
        read_copies: bool = False,
    ) -> list[Claim]:
        """Give one verdict for each claim, whatever it says.

        With `read_copies` a judge also gets the claims that copy a source, and so can quote
        other sources against them.
        """
        sources = [SourceText(document) for document in documents]

        def open_case(claim: str) -> Case:
            cited = [source for source in sources if source.id in cited_ids(claim)]
            ids = [source.id for source in cited]
            return Case(plain_text(claim), ids, cited or sources, today=today, is_claim=True)

        cases = await map_in_thread(open_case, claims)
        findings = await self.settle_all(cases, read_copies=read_copies)

        found = zip(map(without_citations, claims), cases, findings, strict=True)
        return _numbered(await map_in_thread(lambda one: record(*one, sources), found))

    async def check_text(
        self,
        text: str,
        documents: Sequence[Document],
        *,
        max_claims: int,
        today: date | None = None,
        only: Sequence[tuple[int, int]] | None = None,
        read_copies: bool = False,
    ) -> list[Claim]:
        """Give verdicts on the sentences that assert something, with their places in `text`.

        `only` keeps to the sentences that touch those spans, each still read in its place.
        """
        sources = [SourceText(document) for document in documents]
        if only is None and await in_thread(lambda: _has_more_sentences(text, max_claims)):
            raise _too_many_sentences(f"over {max_claims:,}", max_claims)
        placed = await in_thread(lambda: sentences_at(text, only))
        if len(placed) > max_claims:
            raise _too_many_sentences(f"{len(placed):,}", max_claims)
        cases = [segment.case(sources, today) for _, segment in placed]
        findings = await self.settle_all(cases, read_copies=read_copies)

        def write_up(number: int) -> Claim | None:
            (at, segment), case, finding = placed[number], cases[number], findings[number]
            if not segment.asserts(case, finding):
                return None
            start, end = claim_span(segment.text)
            claim = record(claim_text(segment.text), case, finding, sources)
            return claim.model_copy(update={"start": at + start, "end": at + end})

        claims = await map_in_thread(write_up, range(len(placed)))
        return _numbered([claim for claim in claims if claim])

    async def check_again(
        self,
        text: str,
        claims: Sequence[tuple[Claim, Sequence[int]]],
        documents: Sequence[Document],
        *,
        today: date,
        read_copies: bool = False,
    ) -> list[Claim | None]:
        """Give a new verdict on each claim of `text`, read in its place, with what it cites.

        Each stays a claim. Only a heading that cites nothing may turn out to be none.
        """
        sources = [SourceText(document) for document in documents]
        placed = await in_thread(lambda: sentences_at(text, None))

        def open_case(claim: Claim, cited: Sequence[int]) -> tuple[Segment, Case]:
            alone = Segment("sentence", "", "", claim.text)
            segment = next((s for at, s in placed if _overlaps(claim, at, s)), alone)
            statement = segment.statement if segment.shape == "row" else plain_text(claim.text)
            segment = replace(segment, text=cite(cited), statement=statement)
            is_claim = bool(cited) or segment.shape != "heading"
            return segment, replace(segment.case(sources, today), is_claim=is_claim)

        opened = await map_in_thread(lambda one: open_case(*one), claims)
        findings = await self.settle_all([case for _, case in opened], read_copies=read_copies)

        def write_up(number: int) -> Claim | None:
            (segment, case), finding = opened[number], findings[number]
            if not segment.asserts(case, finding):
                return None
            return record(claims[number][0].text, case, finding, sources)

        return await map_in_thread(write_up, range(len(claims)))

    async def settle_all(self, cases: Sequence[Case], *, read_copies: bool) -> list[Finding]:
        """Give a finding for each case, in as few calls as their number allows."""
        known = await map_in_thread(self.known, cases)
        findings = {at: finding for at, finding in enumerate(known) if finding}
        if read_copies and self._judges:
            findings = {at: one for at, one in findings.items() if one.verdict == "unsure"}
        places = [at for at in range(len(cases)) if at not in findings]
        calls = math.ceil(len(places) / _FULL_BATCH)
        room = min(_ROOM_FOR_A_CALL, _ROOM_FOR_ALL_CALLS / max(calls, 1))

        async def settle(batch: list[int]) -> None:
            found = await self.settle([replace(cases[at], room=room) for at in batch])
            findings.update(zip(batch, found, strict=True))

        try:
            async with asyncio.TaskGroup() as tasks:
                for batch in batches.plan([cases[at] for at in places], calls=calls):
                    tasks.create_task(settle([places[n] for n in batch]))
        except ExceptionGroup as errors:
            # Not `except*`: before Python 3.11.4, what it raises is wrapped in a group again.
            raise errors.exceptions[0] from None
        return [findings[at] for at in range(len(cases))]

    def _still_stands(self, case: Case) -> Finding | None:
        """Find what an earlier version made of the sentence, unless a source of that has gone."""
        finding = self._kept.get((case.statement, frozenset(case.cited)))
        evidence = finding.kept.evidence if finding and finding.kept else []
        return finding if {e.source for e in evidence} <= {s.id for s in case.sources} else None

    def _recall(self, case: Case) -> Finding | None:
        """Find the verdict on the same sentence in the same place, if its grounds still stand."""
        if (decided := self._decided.get((case.statement, case.heading))) is None:
            return None
        earlier, finding = decided
        if finding.refers_back and earlier.previous != case.previous:
            return None
        texts = {source.id: source.document.text for source in case.sources}
        still_there = [p.text in texts.get(p.source_id, "") for p in finding.passages]
        if finding.verdict == "supported" and still_there and all(still_there):
            return finding
        # A label stays a label. Anything else may fare otherwise against new sources.
        is_same = texts == {source.id: source.document.text for source in earlier.sources}
        return finding if is_same or (finding.kind is None and not case.is_claim) else None


def _has_more_sentences(text: str, most: int) -> bool:
    """Tell whether a long text is far past the limit, reading no more of it than that takes."""
    count = 0
    for start in range(0, len(text) - _COUNTED_AT_ONCE, _COUNTED_AT_ONCE):
        # A sentence that is cut in two counts once.
        count += len(sentences_at(text[start : start + _COUNTED_AT_ONCE], None)) - 1
        if count > 2 * most:
            return True
    return False


def _too_many_sentences(count: str, most: int) -> NewsAgentError:
    return NewsAgentError(
        ErrorCode.LIMIT_EXCEEDED,
        f"The text has {count} sentences to check; the limit is {most:,} "
        "(NEWS_AGENT_MAX_CHECK_CLAIMS).",
    )


def sentences_at(text: str, spans: Sequence[tuple[int, int]] | None) -> list[tuple[int, Segment]]:
    """List what there is to check in a text, or within `spans` of it, each with its offset."""
    placed, end = [], 0
    for segment in Segmenter().feed(text, last=True):
        start = text.index(segment.text, end)
        end = start + len(segment.text)
        if segment.statement and (spans is None or any(a < end and start < b for a, b in spans)):
            placed.append((start, segment))
    return placed


def _overlaps(claim: Claim, start: int, segment: Segment) -> bool:
    return (claim.start or 0) < start + len(segment.text) and start < (claim.end or 0)


def _numbered(claims: Sequence[Claim]) -> list[Claim]:
    return [claim.model_copy(update={"id": n}) for n, claim in enumerate(claims, 1)]
