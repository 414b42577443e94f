"""The depth policy, and learning through the service."""

import random

from benchmarks.learning import simulate
from news_agent.workflows.bandit import Policy, Trial
from tests.support.stories import STRIKE_QUESTION, strike

ADMIN = {"Authorization": "Bearer admin"}


def trials(user, depth, count, rating=0, supported=0.8):
    return [Trial(user, "fact", depth, supported, 5, 1000, rating)] * count


def test_in_simulation_it_beats_both_fixed_depths():
    assert simulate(1, 1500) > max(simulate(1, 1500, depth) for depth in ("basic", "advanced"))


def test_one_users_ratings_move_nothing():
    unrated = Policy.of(trials("a", "advanced", 500)).arm("fact", "advanced")
    rated = Policy.of(trials("a", "advanced", 500, rating=1)).arm("fact", "advanced")
    assert rated.reward == unrated.reward


def test_a_flood_of_turns_from_one_user_is_outvoted():
    crowd = [t for n in range(20) for t in trials(f"user-{n}", "basic", 3, rating=1)]
    crowd += [t for n in range(20) for t in trials(f"user-{n}", "advanced", 3, rating=-1)]
    flood = trials("loud", "basic", 2000, -1, 0) + trials("loud", "advanced", 2000, 1, 1)
    policy, chance = Policy.of(crowd + flood), random.Random(0)
    assert {policy.choose("fact", chance) for _ in range(100)} == {"basic"}


def test_the_operator_sees_and_resets_what_was_learned(start_agent, user, web, model):
    web.add(strike())
    model.script("FetchDecision", {"kind": "roundup"})
    assert "policy" not in user.ask(STRIKE_QUESTION).node("data_fetch_decision_node")
    with start_agent(NEWS_AGENT_LEARNING="true", NEWS_AGENT_ADMIN_TOKEN="admin").user() as learner:
        chosen = learner.ask(STRIKE_QUESTION)
        explicit = learner.ask(STRIKE_QUESTION, depth="basic")
        learner.post(f"/v1/runs/{chosen.run_id}/feedback", json={"rating": "up"})
        assert "learned policy" in chosen.node("data_fetch_decision_node")
        assert "policy" not in explicit.node("data_fetch_decision_node")
        assert learner.get("/admin/policy").status_code == 401
        [arm] = learner.get("/admin/policy", headers=ADMIN).json()["arms"]
        assert (arm["kind"], arm["trials"], arm["raters"], arm["supported"]) == ("roundup", 1, 1, 1)
        assert learner.delete("/admin/policy", headers=ADMIN).status_code == 204
        assert learner.get("/admin/policy", headers=ADMIN).json()["arms"] == []
