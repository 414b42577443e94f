"""The local entailment model as a checker, weighed together with what the rules found."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from news_agent.checking.cases import Case, Finding
from news_agent.checking.entailment import EntailmentModel, Inference
from news_agent.checking.rules import Ruling

# Such models are sharpest on a short premise. The longer one is for what that left unproven.
_PREMISE_CHARS = (450, 900)
_CLEAR_SUPPORT = 1.0
_CLEAR_CONTRADICTION = 0.95


class Signs(NamedTuple):
    margin: float
    """The model's log-odds of entailment, less those of contradiction."""
    wording: float
    """The rules' score."""
    conflict: float
    """A rule found a difference, or suspects one."""


# A logistic fit, printed by `python -m benchmarks.fit_checks --check-model`.
_WEIGHTS = Signs(margin=0.17, wording=1.28, conflict=-0.6)
_BIAS = -1.2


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
        if not (readings := premises(ruling)):
            return None
        contradicted = 1.0
        for premise in readings if self._is_last else readings[:1]:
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


def premises(ruling: Ruling) -> list[str]:
    """What the model reads, shortest first. Nothing if it could not tell."""
    alignment = ruling.alignment
    if ruling.is_translated or not alignment.cover:
        return []
    # Such models overlook a lost "claims" or "may" in a near copy. The rules do not.
    if ruling.verdict == "unsupported" and alignment.claim.terms <= alignment.cover[0].terms:
        return []
    texts = (" ".join(p.text for p in alignment.context(size)) for size in _PREMISE_CHARS)
    return list(dict.fromkeys(texts))


def read_signs(inference: Inference, ruling: Ruling) -> Signs:
    # To a model with two labels, all that is not entailed speaks against the sentence.
    against = inference.contradicted or 1 - inference.entailed
    margin = _log_odds(inference.entailed) - _log_odds(against)
    return Signs(margin, ruling.score, ruling.has_conflict)


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    return math.log(chance / (1 - chance))


def _support(inference: Inference, ruling: Ruling) -> float:
    """The log-odds that the sentence is true to its source."""
    signs = read_signs(inference, ruling)
    return _BIAS + sum(weight * sign for weight, sign in zip(_WEIGHTS, signs, strict=True))
