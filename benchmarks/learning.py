"""A seeded SIMULATION of the depth policy. Its users and their tastes are made up.

It shows that the policy finds a difference between the depths where there is one. It says nothing
about whether real questions have one.
"""

import argparse
import random
from statistics import fmean

from news_agent.workflows.bandit import (
    CHARGE_PER_SECOND,
    CHARGE_PER_TOKEN,
    DEPTHS,
    RATING_WEIGHT,
    Policy,
    Trial,
)

# The chance of a good answer. Depth helps two kinds of question, and only costs for the others.
GOOD = {
    "fact": {"basic": 0.85, "advanced": 0.85},
    "roundup": {"basic": 0.80, "advanced": 0.80},
    "explanation": {"basic": 0.50, "advanced": 0.85},
    "comparison": {"basic": 0.40, "advanced": 0.80},
}
COST = {"basic": (7, 5_000), "advanced": (16, 16_000)}
USERS, RATED, REFRESH = 100, 0.3, 50


def simulate(seed: int, turns: int, fixed: str | None = None) -> float:
    """The mean reward, exploration included."""
    world, chance = random.Random(seed), random.Random(-seed)
    policy, trials, rewards = Policy(), [], []
    for turn in range(turns):
        if not fixed and turn % REFRESH == 0:
            policy = Policy.of(trials)
        kind, user = world.choice(list(GOOD)), f"user-{world.randrange(USERS)}"
        depth = fixed or policy.choose(kind, chance)
        good = world.random() < GOOD[kind][depth]
        supported = world.uniform(0.8, 1) if good else world.uniform(0.3, 0.8)
        opinion, (seconds, tokens) = 1 if good else -1, COST[depth]
        rating = opinion if world.random() < RATED else 0
        trials.append(Trial(user, kind, depth, supported, seconds, tokens, rating))
        charge = seconds * CHARGE_PER_SECOND + tokens * CHARGE_PER_TOKEN
        rewards.append(supported + RATING_WEIGHT * opinion - charge)
    return fmean(rewards)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--turns", type=int, default=2000)
    args = parser.parse_args()
    seeds = range(1, args.seeds + 1)
    scores = {name: [simulate(s, args.turns, name) for s in seeds] for name in (*DEPTHS, None)}
    print(f"Simulation: mean reward over {args.turns} turns and {args.seeds} seeds")
    for name, rewards in scores.items():
        print(f"{name or 'learned':>9}  {fmean(rewards):.3f}")
    wins = sum(learned > max(fixed) for *fixed, learned in zip(*scores.values(), strict=True))
    print(f"The policy beat both fixed depths in {wins} of {args.seeds} seeds.")


if __name__ == "__main__":
    main()
