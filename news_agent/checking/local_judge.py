"""The local entailment model as a checker, weighed together with what the rules found."""

import math
from collections.abc import Sequence

from news_agent.checking.cases import Case, Finding
from news_agent.checking.entailment import EntailmentModel, Inference
from news_agent.evidence.rules import Ruling

# Such models are sharpest on a short premise. The longer one is for what that left unproven.
_PREMISE_CHARS = (450, 900)
# A logistic fit: support is the log-odds that the sentence is true to its source.
_MODEL_WEIGHT, _WORDING_WEIGHT, _CONFLICT_WEIGHT, _BIAS = 0.32, 1.3, -0.7, -1.26
_CLEAR_SUPPORT = 1.0
_CLEAR_CONTRADICTION = 0.95


class LocalJudge:
    name = "local_model"

    def __init__(self, model: EntailmentModel, *, is_last: bool) -> None:
        """Unless it is the last checker, it settles only what is clearly supported."""
        self._model = model
        self._is_last = is_last

    async def decide(self, cases: Sequence[Case]) -> list[Finding | None]:
        return [await self._decide(case.ruling) for case in cases]

    async def _decide(self, ruling: Ruling) -> Finding | None:
        alignment = ruling.alignment
        if ruling.is_translated or not alignment.cover:
            return None
        sizes = _PREMISE_CHARS if self._is_last else _PREMISE_CHARS[:1]
        premises = [" ".join(p.text for p in alignment.context(size)) for size in sizes]
        contradicted = 1.0
        for premise in dict.fromkeys(premises):
            inference = await self._model.infer(premise, alignment.claim.text)
            if _support(inference, ruling) > (0 if self._is_last else _CLEAR_SUPPORT):
                return Finding("supported", "The source implies this.", alignment.cover, self.name)
            contradicted = min(contradicted, inference.contradicted)
        if not self._is_last or ruling.verdict == "unsupported":
            return None
        if contradicted >= _CLEAR_CONTRADICTION:
            reason = "The source contradicts this."
            return Finding("unsupported", reason, alignment.cover[:1], self.name)
        reason = ruling.reason if ruling.has_conflict else "The source does not clearly imply this."
        return Finding("unsure", reason, alignment.closest()[:1], self.name)


def _support(inference: Inference, ruling: Ruling) -> float:
    chance = min(max(inference.entailed, 1e-6), 1 - 1e-6)
    return (
        _MODEL_WEIGHT * math.log(chance / (1 - chance))
        + _WORDING_WEIGHT * ruling.score
        + _CONFLICT_WEIGHT * ruling.has_conflict
        + _BIAS
    )
