"""The local entailment model as a checker."""

from collections.abc import Sequence

from news_agent.checking.cases import Case, Finding
from news_agent.checking.entailment import EntailmentModel
from news_agent.checking.passages import cover


class LocalJudge:
    name = "local_model"

    def __init__(self, model: EntailmentModel) -> None:
        self._model = model

    async def decide(self, cases: Sequence[Case]) -> list[Finding]:
        return [await self._decide(case) for case in cases]

    async def _decide(self, case: Case) -> Finding:
        passages = cover(case.statement, case.ranked, most=3)
        if passages:
            premise = " ".join(p.text for p in sorted(passages, key=lambda p: p.position))
            inference = await self._model.infer(premise, case.statement)
            if inference.entailed > 0.9:
                return Finding("supported", "The source implies this.", passages, self.name)
            if inference.contradicted > 0.95:
                return Finding("unsupported", "The source contradicts this.", passages, self.name)
        return case.unread("The source does not clearly imply this.", self.name)
