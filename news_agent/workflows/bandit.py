"""A small bandit: which depth has served each kind of question better."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, Field

from news_agent.contract.answers import Answer

Depth = Literal["basic", "advanced"]
DEPTHS: tuple[Depth, ...] = ("basic", "advanced")

CHARGE_PER_SECOND = 0.005
CHARGE_PER_TOKEN = 0.00001
RATING_WEIGHT = 0.5
FEWEST_RATERS = 3
MOST_TRIALS_A_USER = 5
_FIRST_GUESS = 0.6
_SPREAD = 0.35
_REMEMBERED_TRIALS = 5000
_FRESH_SECONDS = 30


@dataclass(frozen=True)
class Trial:
    """One turn whose depth the policy chose."""

    user_id: str
    kind: str
    depth: Depth
    supported: float
    """The share of its sentences that no check flagged; 0 if it found nothing."""
    seconds: float
    tokens: int
    rating: int = 0
    """1 for up, -1 for down."""

    @classmethod
    def of(cls, answer: Answer, user_id: str, kind: str, depth: Depth, seconds: float) -> "Trial":
        sound = sum(not claim.is_flagged for claim in answer.claims)
        share = sound / max(1, len(answer.claims) + answer.left_out)
        return cls(user_id, kind, depth, share, seconds, answer.usage.total_tokens)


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


class Bandit:
    """Works the policy out from the stored trials, so that every replica has the same one."""

    def __init__(
        self,
        load: Callable[[int], Awaitable[Sequence[dict[str, Any]]]],
        forget: Callable[[], Awaitable[None]],
    ) -> None:
        self._load = load
        self._forget = forget
        self._policy = Policy()
        self._stale_at = 0.0
        self._refreshing = asyncio.Lock()
        self._chance = random.Random()

    async def choose(self, kind: str) -> tuple[Depth, str]:
        """Return a depth for this kind of question, and the reason for it."""
        async with self._refreshing:
            if time.monotonic() >= self._stale_at:
                await self.refresh()
        return self._policy.choose(kind, self._chance), self._policy.explain(kind)

    async def refresh(self) -> Policy:
        self._policy = Policy.of(Trial(**row) for row in await self._load(_REMEMBERED_TRIALS))
        self._stale_at = time.monotonic() + _FRESH_SECONDS
        return self._policy

    async def reset(self) -> None:
        """Forget the trials. The ratings stay with their runs, but no longer count."""
        await self._forget()
        self._stale_at = 0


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
