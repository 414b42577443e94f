"""A small bandit: which depth has served each kind of question better."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from pydantic import BaseModel, Field

Depth = Literal["basic", "advanced"]
DEPTHS: tuple[Depth, ...] = ("basic", "advanced")

CHARGE_PER_SECOND = 0.005
CHARGE_PER_TOKEN = 0.00001
RATING_WEIGHT = 0.5
FEWEST_RATERS = 3
MOST_TRIALS_A_USER = 5
_FIRST_GUESS = 0.6
_SPREAD = 0.35

_KINDS = {
    "comparison": r"\b(?:compar\w+|versus|vs|differ\w*|contrast)\b",
    "explanation": r"\b(?:why|explain\w*|caus\w+|impact|mean for|how (?:does|did|do|will|would))\b",
    "roundup": r"\b(?:latest|news|headlines|updates?|happening|developments)\b",
    "fact": r"\b(?:who|when|where|which|what|how (?:many|much|long))\b",
}


def kind_of(question: str) -> str:
    return next((kind for kind, cue in _KINDS.items() if re.search(cue, question, re.I)), "other")


@dataclass(frozen=True)
class Trial:
    """One turn whose depth the policy chose."""

    user_id: str
    kind: str
    depth: Depth
    supported: float
    """The share of its sentences that were supported; 0 if it found nothing."""
    seconds: float
    tokens: int
    rating: int = 0
    """1 for up, -1 for down."""


class Arm(BaseModel, frozen=True):
    kind: str
    depth: Depth
    trials: int = 0
    weight: int = Field(0, description="The trials that count: at most five of each user.")
    raters: int = 0
    supported: float = 0
    rating: float = Field(0, description="One vote a user, from -1 to 1; 0 below three raters.")
    charge: float = Field(0, description="For time and tokens.")
    reward: float = Field(_FIRST_GUESS, description="supported + rating / 2 - charge")


class Policy(BaseModel, frozen=True):
    arms: list[Arm] = []

    @classmethod
    def of(cls, trials: Iterable[Trial]) -> "Policy":
        groups: dict[tuple[str, Depth], dict[str, list[Trial]]] = defaultdict(dict)
        for trial in trials:
            groups[trial.kind, trial.depth].setdefault(trial.user_id, []).append(trial)
        return cls(arms=[_arm(*key, list(groups[key].values())) for key in sorted(groups)])

    def arm(self, kind: str, depth: Depth) -> Arm:
        tried = (arm for arm in self.arms if (arm.kind, arm.depth) == (kind, depth))
        return next(tried, Arm(kind=kind, depth=depth))

    def choose(self, kind: str, chance: random.Random) -> Depth:
        """Thompson sampling: the less an arm is known, the likelier it is to get another try."""

        def draw(depth: Depth) -> float:
            arm = self.arm(kind, depth)
            return chance.gauss(arm.reward, _SPREAD / (1 + arm.weight) ** 0.5)

        return max(DEPTHS, key=draw)

    def explain(self, kind: str) -> str:
        arms = (self.arm(kind, depth) for depth in DEPTHS)
        scores = ", ".join(f"{arm.depth} {arm.reward:.2f} in {arm.trials} trials" for arm in arms)
        return f"Depth by the learned policy for {kind} questions: {scores}."


def _arm(kind: str, depth: Depth, users: Sequence[Sequence[Trial]]) -> Arm:
    weights = [min(len(trials), MOST_TRIALS_A_USER) for trials in users]
    supported = fmean([fmean(t.supported for t in trials) for trials in users], weights)
    charge = fmean([fmean(map(_charge, trials)) for trials in users], weights)
    votes = [fmean(given) for trials in users if (given := [t.rating for t in trials if t.rating])]
    rating = fmean(votes) if len(votes) >= FEWEST_RATERS else 0
    return Arm(
        kind=kind,
        depth=depth,
        trials=sum(map(len, users)),
        weight=sum(weights),
        raters=len(votes),
        supported=supported,
        rating=rating,
        charge=charge,
        reward=supported + RATING_WEIGHT * rating - charge,
    )


def _charge(trial: Trial) -> float:
    return min(1, trial.seconds * CHARGE_PER_SECOND + trial.tokens * CHARGE_PER_TOKEN)
