"""Questions, revisions and the cache."""

import pytest

from news_agent.no_model.directions import Directions, asks_for_revision
from tests.briefs.conftest import PLAN, REPORT, brief
from tests.checking.sources import document
from tests.support.stories import STRIKE_QUESTION, strike


def test_questions_are_answered_from_the_brief_until_it_falls_short(extractive_user, web):
    brief(extractive_user)
    searches = len(web.searches)
    assert "9 percent" in extractive_user.ask("What pay rise does the union want?").text
    assert len(web.searches) == searches
    extractive_user.ask("Who won the Zarnovia chess championship?")
    assert len(web.searches) > searches


def test_a_long_thread_still_knows_its_brief(extractive_user, web):
    first = brief(extractive_user)
    searches = len(web.searches)
    for _ in range(11):
        extractive_user.ask("Thanks!")
    assert first.run_id in extractive_user.ask("Export that as Markdown").answer["files"][0]["path"]
    assert "9 percent" in extractive_user.ask("What pay rise does the union want?").text
    assert extractive_user.ask("make it shorter").answer["version"] == 2
    assert len(web.searches) == searches


def test_each_revision_is_a_new_version_that_says_what_changed(user, web, model):
    first = brief(user)
    searches = len(web.searches)
    model.script("writer", REPORT + "\nThe union wants a pay rise of 9 percent.\n")
    started = user.post(f"/v1/runs/{first.run_id}/revise", json={"message": "mention the demand"})
    second = user.follow(started.json()["id"])
    assert second.answer["version"] == 2
    assert "Sentences added: 1; removed: 0" in second.answer["revision_note"]
    assert "mention the demand" not in second.text
    model.script("FetchDecision", {"task": "revise", "fetch": False})
    third = user.ask("make it shorter")
    assert third.answer["version"] == 3
    assert "make it shorter" in model.calls("writer")[-1].prompt
    run = user.get(f"/v1/runs/{third.run_id}").json()
    assert (run["kind"], run["revision_of"]) == ("brief", second.run_id)
    again = user.post(f"/v1/runs/{first.run_id}/revise", json={"message": "in a table"})
    assert user.follow(again.json()["id"]).answer["version"] == 4
    assert user.get(f"/v1/runs/{first.run_id}").json()["answer"]["text"] == first.text
    assert len(web.searches) == searches


def test_a_revision_keeps_the_topic_that_a_follow_up_stood_for(extractive_user):
    extractive_user.ask("Why are dockers on strike at Port Drenn?")
    title = brief(extractive_user, query="And at Port Halvern?").answer["title"]
    assert title == "Why are dockers on strike at Port Halvern?"
    extractive_user.ask("Who won the Zarnovia chess championship?")
    revised = extractive_user.ask("make it shorter").answer
    assert (revised["version"], revised["title"]) == (2, title)


def test_a_digest_can_be_revised_with_no_model(extractive_user):
    first = brief(extractive_user).answer
    second = extractive_user.ask("leave out the union").answer
    assert any("union" in claim["text"] for claim in first["claims"])
    assert second["claims"]
    assert not any("union" in claim["text"] for claim in second["claims"])


def test_the_same_question_comes_from_the_cache(agent, user, web, model):
    first = brief(user)
    model.requests.clear()
    for thread_id in ("t", "other"):
        again = brief(user, thread_id, approve_plan=True).answer
        assert (again["text"], bool(again["cached_at"])) == (first.text, True)
        assert again["usage"]["total_tokens"] == 0
    assert model.requests == []
    with agent.user() as stranger:
        assert brief(stranger).answer["cached_at"] is None
    for thread_id, fields in enumerate([{"fresh": True}, {"days": 5}, {"depth": "basic"}]):
        assert brief(user, thread_id, **fields).answer["cached_at"] is None


def test_a_cached_brief_takes_source_ids_that_its_new_thread_has_not_used(user, model):
    brief(user)
    model.script("ResearchPlan", {"questions": [*PLAN, "Zarnovia chess?"]})
    used = {event["source"]["id"] for event in brief(user, "other", fresh=True).of("source")}
    answer = brief(user, "other").answer
    ids = {source["id"] for source in answer["sources"]}
    assert answer["cached_at"]
    assert used.isdisjoint(ids)
    for claim in answer["claims"]:
        assert answer["text"][claim["start"] :].startswith(
            f"{claim['text']} [{claim['sources'][0]}]"
        )
        assert set(claim["sources"]) <= ids


def test_partial_briefs_and_other_contexts_are_not_reused(user, model):
    brief(user)
    user.ask(STRIKE_QUESTION, "context")
    assert brief(user, "context").answer["cached_at"] is None
    model.script("ResearchPlan", {"questions": [*PLAN, "Zarnovia chess?"]})
    brief(user, "partial", days=9)
    assert brief(user, "partial", days=9).answer["cached_at"] is None


@pytest.mark.parametrize(
    ("message", "revises"),
    [
        ("Could you please make it shorter?", True),
        ("Add a section on prices", True),
        ("shorter please", True),
        ("Could you make it shorter?", True),
        ("Make this shorter", True),
        ("Update that with today's figures", True),
        ("Rewrite this report for a child", True),
        ("Can you drop the part on prices?", True),
        ("Focus on prices, and leave out the US", True),
        ("Drop in oil prices: what caused it?", False),
        ("Drop in oil prices", False),
        ("Drop charges against Korv", False),
        ("Update this week on the strike?", False),
        ("Could you update this morning's toll?", False),
        ("Focus on the Family lawsuit, any news?", False),
        ("Focus on the Family lawsuit?", False),
        ("Make It in America Act: who backs it?", False),
        ("Add more tariffs, says the minister", False),
        ("What would make it shorter?", False),
        ("Dropbox earnings this week", False),
        ("Longer queues at the port: why?", False),
    ],
)
def test_a_request_for_change_is_told_from_a_question(message, revises):
    assert asks_for_revision(message) is revises


def test_directions_are_read_from_plain_words():
    directions = Directions.read(["Leave out the US and focus on prices", "make it shorter"])
    assert directions == Directions(["US"], sections=["prices"], focus=["prices"], length=0.5)
    assert directions.rules_out("The U.S. sent ships.")
    assert not directions.rules_out("They told us nothing.")


def test_a_subject_is_known_by_a_surname_or_by_the_opening_of_its_report():
    directions = Directions.read(["leave out the Ansa Korv affair and measles vaccines"])
    assert directions.rules_out("Korv denied it.")
    assert directions.rules_out_report(document("Measles has spread.", title="Vaccines run low"))
    assert not directions.rules_out_report(document("Flu has spread.", title="Vaccines run low"))


def test_a_section_that_no_source_speaks_of_is_a_gap(extractive_user):
    brief(extractive_user)
    answer = extractive_user.ask("add a section on tourism").answer
    findings, _, gaps = answer["text"].partition("## Knowledge Gaps")
    assert (answer["outcome"], "### Tourism" in findings, "tourism" in gaps) == (
        "partial",
        False,
        True,
    )


def test_a_digest_drops_a_source_and_says_what_it_cannot_do(extractive_user):
    [first, *_] = brief(extractive_user).answer["sources"]
    log = extractive_user.ask(f"leave out source {first['id']}, and retitle it Quays")
    assert log.answer["claims"] and first["url"] not in log.text
    assert "Not done, because it needs a model: “retitle it Quays”." in log.text
    assert "instruction_not_followed" in log.warnings
    refused = extractive_user.ask("retitle it Quays").answer
    assert refused["text"].startswith("That needs a model") and refused["version"] is None


def test_revisions_in_plain_words_keep_the_briefs_date(extractive_user, web):
    web.add(strike(published="2022-04-01"))
    brief(extractive_user, as_of="2022-04-10")
    for change in ("make it shorter", "add a section on traders"):
        log = extractive_user.ask(change)
        assert {source["published"][:10] for source in log.answer["sources"]} == {"2022-04-01"}
        assert extractive_user.get(f"/v1/runs/{log.run_id}").json()["as_of"] == "2022-04-10"
