"""Three checkers, cheapest first: the rules, a local model, the small model."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Self

import structlog

from news_agent.checking.cases import Case, Dossier, Finding, Judge
from news_agent.checking.entailment import EntailmentModel
from news_agent.checking.local_judge import LocalJudge
from news_agent.checking.model_judge import ModelJudge
from news_agent.checking.segments import Segmenter, claim_span, claim_text
from news_agent.checking.statements import plain_text
from news_agent.contract.answers import Claim
from news_agent.contract.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.models import ModelMisconfigured, RunModels
from news_agent.retrieval.documents import Document
from news_agent.settings import Settings
from news_agent.text.citations import cited_ids, without_citations

log = structlog.get_logger()

# Three verdicts are about 80 tokens, which a small model writes within a second.
BATCH = 3
_BATCHES_AT_ONCE = 8

Warn = Callable[[str, str], None]


class Checker:
    """One for the process: it holds the local model."""

    def __init__(self, local_model: EntailmentModel | None = None) -> None:
        self._local_model = local_model

    @classmethod
    async def open(cls, settings: Settings) -> Self:
        name = settings.check_model
        return cls(await asyncio.to_thread(EntailmentModel, name) if name else None)

    def for_run(self, models: RunModels | None, warn: Warn) -> "RunChecker":
        judges: list[Judge] = []
        if self._local_model:
            judges.append(LocalJudge(self._local_model, is_last=models is None))
        if models:
            judges.append(ModelJudge(models))
        return RunChecker(judges, warn)


class RunChecker:
    def __init__(self, judges: Sequence[Judge], warn: Warn) -> None:
        self._judges = judges
        self._warn = warn
        self._has_warned = False
        self._slots = asyncio.Semaphore(_BATCHES_AT_ONCE)

    def is_settled(self, case: Case) -> bool:
        """Whether the rules have the last word."""
        return case.ruling.is_certain or not self._judges or not case.ruling.alignment.readings

    async def settle(self, cases: Sequence[Case]) -> list[Finding]:
        """Where no stronger checker has an opinion, the rules' best judgement stands."""
        findings: dict[int, Finding] = {}
        failures: dict[int, Finding] = {}
        async with self._slots:
            for judge in self._judges:
                open_cases = {at: case for at, case in enumerate(cases) if at not in findings}
                if not open_cases:
                    break
                try:
                    decided = await judge.decide(list(open_cases.values()))
                except ModelMisconfigured:
                    raise
                except NewsAgentError as error:
                    failures |= dict.fromkeys(open_cases, self._failure(judge, error))
                else:
                    findings |= {at: f for at, f in zip(open_cases, decided, strict=True) if f}
        return [findings.get(at) or failures.get(at) or c.by_rules for at, c in enumerate(cases)]

    def _failure(self, judge: Judge, error: NewsAgentError) -> Finding:
        log.warning("checker_failed", checker=judge.name, code=error.code)
        if not self._has_warned:
            self._has_warned = True
            self._warn(
                WarningCode.CHECKER_FAILED, f"Some sentences went unchecked. {error.message}"
            )
        return Finding("unsure", f"The check failed. {error.message}", [], judge.name)

    async def check_claims(
        self, claims: Sequence[str], documents: Sequence[Document]
    ) -> list[Claim]:
        """One verdict for each, whatever it says."""
        dossier = Dossier(documents)

        def open_cases() -> list[Case]:
            return [dossier.open_case(plain_text(c), cited=cited_ids(c)) for c in claims]

        texts = [without_citations(claim) for claim in claims]
        return await self._claims(dossier, texts, await asyncio.to_thread(open_cases))

    async def check_text(
        self, text: str, documents: Sequence[Document], *, max_claims: int
    ) -> list[Claim]:
        """Verdicts on the factual sentences, with their places in `text`."""
        dossier = Dossier(documents)
        texts, places = [], []

        def open_cases() -> list[Case]:
            found, at, after = [], 0, ""
            for segment in Segmenter().feed(text, last=True):
                at = text.index(segment.text, at)
                if statement := dossier.statement_of(segment):
                    found.append((statement, segment.cited, after))
                    texts.append(claim_text(segment.text))
                    start, end = claim_span(segment.text)
                    places.append({"start": at + start, "end": at + end})
                at, after = at + len(segment.text), segment.text
            if len(found) > max_claims:
                raise NewsAgentError(
                    ErrorCode.LIMIT_EXCEEDED,
                    f"The text has {len(found):,} sentences to check; the limit is {max_claims:,} "
                    "(NEWS_AGENT_MAX_CHECK_CLAIMS).",
                )
            return [dossier.open_case(s, cited=cited, after=after) for s, cited, after in found]

        claims = await self._claims(dossier, texts, await asyncio.to_thread(open_cases))
        return [claim.model_copy(update=place) for claim, place in zip(claims, places, strict=True)]

    async def _claims(self, dossier: Dossier, texts: list[str], cases: list[Case]) -> list[Claim]:
        findings = [case.by_rules for case in cases]
        unsettled = [at for at, case in enumerate(cases) if not self.is_settled(case)]

        async def settle(batch: list[int]) -> None:
            for at, finding in zip(
                batch, await self.settle([cases[at] for at in batch]), strict=True
            ):
                findings[at] = finding

        try:
            async with asyncio.TaskGroup() as tasks:
                for start in range(0, len(unsettled), BATCH):
                    tasks.create_task(settle(unsettled[start : start + BATCH]))
        except ExceptionGroup as errors:
            # Not `except*`: before Python 3.11.4, what it raises is wrapped in a group again.
            raise errors.exceptions[0] from None

        def write_up() -> list[Claim]:
            claims = map(dossier.claim, texts, cases, findings)
            return [claim.model_copy(update={"id": n}) for n, claim in enumerate(claims, 1)]

        return await asyncio.to_thread(write_up)
