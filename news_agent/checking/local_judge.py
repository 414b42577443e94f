"""The local entailment model as a checker, weighed together with what the rules found."""

from collections.abc import Sequence

from news_agent.checking.cases import Case, Finding
from news_agent.checking.entailment import EntailmentModel

_CONTEXT_CHARS = 900


class LocalJudge:
    name = "local_model"

    def __init__(self, model: EntailmentModel, *, is_last: bool) -> None:
        self._model = model
        self._is_last = is_last

    async def decide(self, cases: Sequence[Case]) -> list[Finding | None]:
        return [await self._decide(case) for case in cases]

    async def _decide(self, case: Case) -> Finding | None:
        alignment = case.ruling.alignment
        if case.ruling.is_translated or not alignment.cover:
            return None
        premise = " ".join(passage.text for passage in alignment.context(_CONTEXT_CHARS))
        inference = await self._model.infer(premise, alignment.claim.text)
        if inference.entailed >= 0.9 and case.ruling.verdict != "unsupported":
            return Finding("supported", "The source implies this.", alignment.cover, self.name)
        return None
