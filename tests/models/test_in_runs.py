"""What a client sees when a model fails."""

from tests.support.model import Gate, Reply, ScriptedModel
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike


def test_a_run_whose_main_server_dies_is_finished_by_the_fallback(start_agent, web, model):
    web.add(strike())
    gate = Gate()
    with ScriptedModel() as main:
        main.script("writer", Reply(chunks=["Lost words [1]. More ", gate]))
        agent = start_agent(
            OPENAI_BASE_URL=main.url,
            NEWS_AGENT_SMALL_BASE_URL=model.url,
            NEWS_AGENT_FALLBACK_MODEL="spare",
            NEWS_AGENT_FALLBACK_BASE_URL=model.url,
        )
        with agent.user("reader") as user:
            run_id = user.start(STRIKE_QUESTION)
        assert gate.reached.wait(30)
    with agent.user("reader") as user:
        log = user.follow(run_id)

    assert (log.answer["mode"], log.answer["outcome"]) == ("model", "answered")
    assert STRIKE_FACT.rstrip(".") in log.text
    assert "Lost" not in log.text
    assert "Lost" in "".join(event["text"] for event in log.of("token"))
    assert len(log.of("reset")) == 1
    assert log.warnings == ["model_fallback"]
    assert [request.model for request in model.calls("writer")] == ["spare"]


def test_a_filtered_answer_is_named_and_given_as_extracts(user, web, model):
    web.add(strike())
    model.script("writer", Reply(status=400, error={"code": "content_filter"}))
    log = user.ask(STRIKE_QUESTION)
    assert (log.answer["mode"], log.warnings) == ("extractive", ["content_filtered"])


def test_a_brief_that_loses_its_tools_warns(start_agent, web, model):
    web.add(strike())
    model.script("tools", Reply(status=400, error={"message": "Tools are not supported."}))
    with start_agent().user() as user:
        log = user.ask(STRIKE_QUESTION, kind="brief", approve_plan=False)
    assert log.answer["mode"] == "model"
    assert any("cannot call tools" in warning["message"] for warning in log.of("warning"))
