"""The model says what a message asks for, and nothing goes ahead of it or overrules it."""

import pytest

from tests.support.replies import judge
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, days_ago, strike, strike_costs

STRIKE = {"queries": ["Halvern dock strike"]}


@pytest.fixture(autouse=True)
def story(web):
    web.add(strike())


def test_words_that_look_like_commands_are_questions_if_the_model_says_so(user, web, model):
    model.script("FetchDecision", STRIKE)
    user.ask(STRIKE_QUESTION, kind="brief", approve_plan=False)
    for message in ("Excel", "Nice?", "Drop charges against Korv", "Write a report on it", "today"):
        searches = len(web.searches)
        log = user.ask(message)
        assert (log.answer["files"], log.answer["version"], log.warnings) == (None, None, [])
        assert len(web.searches) > searches and STRIKE_FACT in log.text


def test_a_message_that_asks_for_a_report_goes_on_as_a_brief(user, model):
    model.script("FetchDecision", {"task": "brief"})
    model.script("ResearchPlan", {"topic": "The Halvern strike", "files": [{"format": "md"}]})
    log = user.ask("Write a report on the port strike, as Markdown")
    assert user.get(f"/v1/runs/{log.run_id}").json()["kind"] == "brief"
    assert log.answer["title"] == "The Halvern strike"
    assert "1,200 dockers" in user.get(log.answer["files"][0]["path"]).text


def test_a_question_can_come_with_its_own_file_and_is_remembered(user, model):
    model.script("FetchDecision", STRIKE | {"files": [{"format": "md"}]})
    first = user.ask("Latest on the Halvern strike as Markdown")
    assert "1,200 dockers" in user.get(first.answer["files"][0]["path"]).text
    wanted = {"format": "pptx", "slides": 900, "instead_of": "video"}
    model.script("FetchDecision", {"task": "export", "fetch": False, "files": [wanted]})
    second = user.ask("Und jetzt als Video")
    assert second.answer["files"][0]["path"].endswith(
        f"{first.run_id}/export?format=pptx&slides=60"
    )
    assert second.warnings == ["format_substituted"] * 2


def test_a_translation_gets_the_last_answer_whole_and_its_sources(user, web, model):
    table = f"{STRIKE_FACT} [1].\n\n- The union wants a pay rise of 9 percent"
    model.script("writer", f"{table} [1].")
    user.ask(STRIKE_QUESTION)
    searches = len(web.searches)
    model.script("FetchDecision", {"fetch": False, "language": "fr"})
    assert user.ask("Translate that into French").answer["language"] == "fr"
    seen = model.calls("writer")[-1]
    assert "Write in French" in seen.prompt and table in seen.prompt
    assert (list(seen.sources), len(web.searches)) == ([1], searches)


def test_the_models_period_and_sites_filter_what_is_read(user, web, model):
    recent = web.add(strike_costs(publisher="Hill Courier", published=days_ago(1)))
    web.add(
        strike(title="Halvern dock strike looms", publisher="Valley Post", published=days_ago(9))
    )
    scope = {
        "since": f"{days_ago(3):%Y-%m-%d}",
        "exclude_sites": [web.host("Harbour Times"), "the tabloids"],
    }
    model.script("FetchDecision", STRIKE | scope)
    log = user.ask("That's wrong, ignore the Times and the tabloids")
    assert [event["source"]["url"] for event in log.of("source")] == [recent]
    assert log.warnings == ["instruction_not_followed"]


@pytest.mark.parametrize(
    "days", [{"since": "last week"}, {"since": "2999-01-01"}, {"until": "0001-01-01"}]
)
def test_a_period_that_makes_no_sense_limits_nothing(user, model, days):
    model.script("FetchDecision", STRIKE | days)
    assert "(any time)" in user.ask(STRIKE_QUESTION).node("keyword_extraction_node")


def test_background_is_explained_even_when_no_report_covers_it(user, model):
    model.script("FetchDecision", {"queries": ["monetary policy"], "background": True})
    model.script("writer", "Higher rates make borrowing dearer, so people spend less.")
    answer = user.ask("How does raising rates bring down inflation?").answer
    assert "borrowing dearer" in answer["text"]
    assert "supported" not in {claim["verdict"] for claim in answer["claims"]}


def test_an_applications_prompt_goes_to_the_small_model_and_is_not_remembered(user, web, model):
    model.script("FetchDecision", {"task": "app_prompt", "fetch": False})
    model.script("ApplicationReply", {"reply": '{"title": "Dock strike"}'})
    assert user.ask("Name this chat: marmalade").text == '{"title": "Dock strike"}'
    assert (web.searches, model.calls("writer")) == ([], [])
    assert len({request.model for request in model.requests}) == 1

    model.script("FetchDecision", STRIKE | {"task": "app_prompt", "fetch": True})
    assert user.ask("Suggest a title, and tell me the latest").answer["claims"]
    assert "marmalade" not in model.calls("writer")[0].prompt


def test_a_dated_list_is_also_given_as_a_timeline(user, model):
    talks = "Talks between the union and the port authority are expected to resume on Friday"
    model.script("writer", f"- **2022-07**: {talks} [1].\n- **2022-06-27**: {STRIKE_FACT} [1].\n")
    timeline = user.ask(f"Give me a timeline. {STRIKE_QUESTION}").answer["timeline"]
    assert [(entry["date"], entry["text"], entry["sources"]) for entry in timeline] == [
        ("2022-06-27", f"{STRIKE_FACT}.", [1]),
        ("2022-07", f"{talks}.", [1]),
    ]


def test_a_basic_turn_makes_at_most_six_model_calls(user, web, model):
    web.add(strike_costs())
    model.script(
        "writer", " ".join(f"Ship {n} is held up by the strike [{n % 2 + 1}]." for n in range(40))
    )
    assert user.ask(STRIKE_QUESTION).status == "succeeded"
    assert len(model.requests) <= 6


@pytest.mark.parametrize(
    ("rest", "outcome"), [("", "nothing_found"), (f" {STRIKE_FACT} [1].", "partial")]
)
def test_an_answer_that_opens_by_saying_the_sources_are_silent_is_not_answered(
    user, model, rest, outcome
):
    model.script("writer", f"No report gives the union leader's salary [1].{rest}")
    model.script("SentenceChecks", judge({"salary": {"kind": "caveat"}}))
    assert user.ask(f"{STRIKE_QUESTION} What does its leader earn?").answer["outcome"] == outcome
