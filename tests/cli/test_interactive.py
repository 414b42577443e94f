"""A person at a terminal."""

from tests.cli.terminal import CTRL_C, CTRL_D, CTRL_U, ENTER, UP, Terminal
from tests.client.story import FACT, QUESTION
from tests.support.model import Gate, Reply
from tests.support.processes import wait_until
from tests.support.replies import judge


def runs(user):
    return user.get("/v1/runs").json()["items"][::-1]


def test_a_chat_survives_ctrl_c_and_offers_quotes_and_suggestions(there, user, model, tmp_path):
    model.script("writer", Reply(chunks=["The story so far is that ", Gate(), "never."]))
    model.script("SentenceChecks", judge({"90 ships": "unsupported"}))
    model.script("Suggestions", {"questions": ["When will Port Veldra reopen?", "Who pays?"]})
    with Terminal("chat", *there, folder=tmp_path) as terminal:
        terminal.answers(">", QUESTION + ENTER)
        terminal.sees("The story so far")
        terminal.type(CTRL_C)
        terminal.sees("The conversation is kept")

        model.script(
            "writer", f"{FACT} [2]. The port authority said that 90 ships were waiting [2]."
        )
        terminal.answers(">", UP + ENTER)
        terminal.sees("[unsupported]")
        terminal.answers(">", "/quotes" + ENTER)
        terminal.sees(f"“{FACT}")
        terminal.answers(">", "1" + ENTER)
        wait_until(lambda: len(runs(user)) == 3)
        terminal.answers(">", CTRL_D)
        assert terminal.exit_code() == 0

    cancelled, answered, suggested = runs(user)
    assert (cancelled["status"], answered["query"]) == ("cancelled", QUESTION)
    assert suggested["query"] == "When will Port Veldra reopen?"
    assert cancelled["thread_id"] == answered["thread_id"] == suggested["thread_id"]


def test_a_plan_is_edited_before_the_research(there, user, model, tmp_path):
    plan = ["Who owns Port Veldra?", "What damaged Port Veldra", "When will Port Veldra reopen?"]
    model.script("ResearchPlan", {"questions": plan})
    with Terminal("brief", QUESTION, *there, folder=tmp_path) as terminal:
        terminal.answers("plan>", "1" + ENTER)
        terminal.answers(f"Edit, or clear to remove: {plan[0]}", CTRL_U + ENTER)
        terminal.answers("plan>", "1" + ENTER)
        terminal.answers(f"Edit, or clear to remove: {plan[1]}", "'s cranes?" + ENTER)
        terminal.answers("plan>", "+ How many ships wait at Veldra?" + ENTER)
        terminal.answers("plan>", ENTER)
        assert terminal.exit_code() == 0
        assert FACT in terminal.text
    (run,) = runs(user)
    assert run["plan"] == [f"{plan[1]}'s cranes?", plan[2], "How many ships wait at Veldra?"]


def test_a_plan_can_be_left_waiting_and_cancelled_later(there, user, tmp_path):
    with Terminal("brief", QUESTION, *there, folder=tmp_path) as terminal:
        terminal.answers("plan>", CTRL_D)
        assert terminal.exit_code() == 0
        (run,) = runs(user)
        assert f"--resume {run['id']}" in terminal.text
    with Terminal("brief", "--resume", run["id"], *there, folder=tmp_path) as terminal:
        terminal.answers("plan>", CTRL_C)
        assert terminal.exit_code() == 130
    assert runs(user)[0]["status"] == "cancelled"
