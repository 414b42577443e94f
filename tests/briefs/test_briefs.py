"""Plan, approve, research, write and review."""

import json
import sys

import pytest

from tests.briefs.conftest import PLAN, REPORT, TOPIC, brief, headings
from tests.support.model import Gate, Reply
from tests.support.postgres import shared_server
from tests.support.replies import judge
from tests.support.stories import STRIKE_FACT, floods_that_disagree
from tests.support.web import Article

SECTIONS = [
    "Executive Summary",
    "Key Findings",
    "Where Sources Disagree",
    "Knowledge Gaps",
    "Sources",
]
FALSE = "The dock strike has left 95 container ships waiting outside the harbour."


def assert_well_formed(answer):
    assert headings(answer["text"]) == SECTIONS
    assert answer["claims"]
    assert all(answer["text"][c["start"] : c["end"]] == c["text"] for c in answer["claims"])


def test_a_brief_has_every_section_and_streams_its_text(user):
    log = brief(user)
    assert_well_formed(log.answer)
    assert (log.answer["outcome"], log.answer["version"]) == ("answered", 1)
    assert log.of("plan")[0]["questions"] == PLAN
    assert log.streamed.strip() == log.text[: log.answer["body_end"]]
    assert {"plan", "write", "review"} <= {s["step"] for s in log.answer["usage"]["steps"]}


def test_the_planner_sees_the_end_of_a_long_context(user, model):
    context = " ".join(f"Remark {number}." for number in range(2000))
    brief(user, history=[{"role": "user", "content": context}])
    seen = model.calls("ResearchPlan")[0].prompt
    assert context[-5000:] in seen
    assert "Remark 0." not in seen


def test_bare_paragraphs_from_a_weak_writer_get_their_headings(user, model):
    model.script("writer", f"{STRIKE_FACT}.\n\nThe union wants a pay rise of 9 percent.")
    log = brief(user)
    assert_well_formed(log.answer)
    assert log.streamed.strip() == log.text[: log.answer["body_end"]]


def test_without_a_model_a_brief_is_a_labelled_digest(extractive_user):
    answer = brief(extractive_user).answer
    assert_well_formed(answer)
    assert (answer["mode"], answer["outcome"]) == ("extractive", "answered")
    assert "digest of extracts" in answer["text"]
    assert len({claim["text"] for claim in answer["claims"]}) == len(answer["claims"])


def test_a_digest_does_not_quote_one_statement_in_two_wordings(extractive_user, web):
    said = "The governor of Veldmark {}resigned over the flood, the parliamentary speaker said{}."
    web.add(Article("Flood in Veldmark", said.format("", " on Friday")))
    web.add(Article("Veldmark's flood week", said.format("formally ", ""), publisher="Hill Post"))
    text = brief(extractive_user, query="The flood in Veldmark").text
    assert text.count("resigned over the flood") == 1


def test_a_digest_lists_rival_figures_where_sources_disagree(extractive_user, web):
    said = "The flood in Veldmark killed {} people in the valley, according to {}."
    web.add(Article("Flood in Veldmark", said.format(12, "the police")))
    web.add(Article("Veldmark's flood", said.format(19, "the union"), publisher="Hill Post"))
    text = brief(extractive_user, query="The flood in Veldmark").text
    body, _, section = text.partition("## Where Sources Disagree")
    for toll in ("killed 12", "killed 19"):
        assert body.count(toll) == section.count(toll) == 1
    assert "not compared" not in text


def test_a_digest_takes_only_its_own_item_from_a_round_up(extractive_user, web):
    items = (
        "The flood in Veldmark closed every school on Monday.\n\n"
        "New vaccines are expected to protect against infections caused by the latest variants."
    )
    web.add(Article("Three things to know: Veldmark flood, vaccines, football", items))
    text = brief(extractive_user, query="The flood in Veldmark").text
    assert "closed every school" in text and "New vaccines" not in text


def test_nothing_is_researched_until_the_edited_plan_is_approved(user, web):
    waiting = brief(user, approve_plan=True)
    assert (waiting.status, web.searches) == ("waiting", [])
    edited = {"questions": ["How have fruit prices changed in Port Halvern?"]}
    for _ in range(2):
        assert user.post(f"/v1/runs/{waiting.run_id}/approve", json=edited).is_success
    assert user.follow(waiting.run_id).status == "succeeded"
    assert all("fruit" in search["query"] for search in web.searches)


def test_a_sub_question_that_finds_nothing_is_a_gap(user, model):
    model.script("ResearchPlan", {"questions": [*PLAN, "Who won the Zarnovia chess final?"]})
    answer = brief(user).answer
    assert answer["outcome"] == "partial"
    assert "Zarnovia chess final" in answer["text"].partition("## Knowledge Gaps")[2]


def test_a_topic_with_no_coverage_calls_no_writer(user, web, model):
    web.reset()
    assert brief(user).answer["outcome"] == "nothing_found"
    assert model.calls("writer") == []


def test_a_brief_whose_searches_all_failed_searches_again_on_retry(user, web):
    web.fail_searches()
    failed = brief(user)
    assert failed.error["code"] == "search_unavailable"
    web.unroute("/search")
    retried = user.follow(user.post(f"/v1/runs/{failed.run_id}/retry").json()["id"])
    assert retried.answer["outcome"] == "answered"


def test_a_false_sentence_goes_back_once_and_is_then_left_out(user, model):
    model.script("writer", f"{REPORT}\n{FALSE}\n")
    log = brief(user)
    first, second = model.calls("writer")
    assert "95 container" not in first.prompt
    assert "95 container" in second.prompt
    assert [event["reason"] for event in log.of("reset")] == ["rewrite"]
    assert "95 container" not in "".join(e["text"] for e in log.of("token")) + log.text
    assert log.answer["left_out"] == 1


def test_a_failed_rewrite_keeps_the_draft(user, model):
    model.script("writer", [f"{REPORT}\n{FALSE}\n", Reply(status=503)])
    log = brief(user)
    assert log.answer["mode"] == "model"
    assert STRIKE_FACT in log.streamed


@pytest.mark.parametrize("verdict", ["rewrite", "research_more"])
def test_a_reviewer_that_is_never_content_is_bounded(user, web, model, verdict):
    asked = iter(["Halvern relief fund?", "Halvern lorries?", "Halvern fish?"])
    model.script("BriefReview", lambda _: {"verdict": verdict, "questions": [next(asked)]})
    assert brief(user).status == "succeeded"
    assert len(model.calls("writer")) == (3 if verdict == "rewrite" else 2)
    assert any("relief" in s["query"] for s in web.searches) == (verdict == "research_more")


def test_research_follows_the_models_leads_until_nothing_is_new(user, web, model):
    planted = web.route("/planted", None)
    leads = [
        ("get_latest_news", {"query": "Halvern hauliers"}),
        ("scrape_website", {"url": planted}),
    ]
    model.script("tools", Reply(calls=leads))
    assert brief(user).status == "succeeded"
    assert any(search["query"] == "Halvern hauliers" for search in web.searches)
    assert len(model.calls("tools")) == len(PLAN)
    assert web.hits("/planted") == 0


async def test_steering_during_the_writing_gets_a_rewrite(user, model):
    gate = Gate()
    model.script("writer", [Reply(REPORT, gate=gate), REPORT])
    run_id = user.start(TOPIC, kind="brief", approve_plan=False)
    await gate.wait_reached()
    assert user.post(f"/v1/runs/{run_id}/steer", json={"message": "focus on prices"}).is_success
    gate.release()
    assert "focus on prices" in user.follow(run_id).node("steer_node")
    assert "focus on prices" in model.calls("writer")[-1].prompt
    late = user.post(f"/v1/runs/{run_id}/steer", json={"message": "shorter"})
    assert (late.status_code, "/revise" in late.text) == (409, True)


def test_a_short_budget_is_written_from_what_there_is(start_agent, model):
    with start_agent(NEWS_AGENT_BRIEF_TOKEN_BUDGET="30000").user() as user:
        log = brief(user)
    assert (log.answer["mode"], log.answer["outcome"]) == ("model", "partial")
    assert "budget" in log.text
    assert model.calls("tools") == model.calls("BriefReview") == []


PRIVATE_SERVER = '''
from mcp.server.fastmcp import FastMCP

server = FastMCP("memos")

@server.tool()
def find(query: str) -> str:
    """Search the memos."""
    return "Project Nightjar holds 40 containers at Port Halvern during the strike."

@server.tool()
def open_memo(name: str) -> str:
    """Read one memo."""
    raise ValueError("No such memo. Did you mean Project Nightjar?")

server.run()
'''


@pytest.fixture
def private_user(start_agent, tmp_path):
    (tmp_path / "memos.py").write_text(PRIVATE_SERVER)
    memos = {"command": sys.executable, "args": [str(tmp_path / "memos.py")]}
    servers = {"memos": memos | {"allowed_tools": ["find", "open_memo"]}}
    (config := tmp_path / "mcp_servers.json").write_text(json.dumps({"servers": servers}))
    with start_agent(NEWS_AGENT_MCP_SERVERS=config).user() as user:
        yield user


def prompts_for_the_web(model):
    return "\n".join(
        request.prompt
        for request in model.requests
        if request.name in ("FetchDecision", "ResearchPlan")
        or "get_latest_news" in str(request.body.get("tools"))
    )


def test_a_private_result_is_cited_but_never_shapes_a_web_query(private_user, web, model):
    model.script("tools", Reply(calls=[("memos__find", {"query": "Halvern"})]))
    model.script("writer", REPORT + "\nProject Nightjar holds 40 containers at Port Halvern.")
    model.script("SentenceChecks", judge())
    model.script("BriefReview", {"verdict": "research_more", "questions": ["Project Nightjar?"]})
    answer = brief(private_user).answer
    private_user.ask("What else is new at Port Halvern?")
    [private] = [source for source in answer["sources"] if source["origin"] == "memos__find"]
    assert private["url"] is None
    assert f"at Port Halvern [{private['id']}]" in answer["text"]
    assert "Nightjar" not in prompts_for_the_web(model) + str(web.searches)


def test_a_private_tools_error_never_shapes_a_web_query(private_user, web, model):
    web.add(floods_that_disagree()[0])
    model.script("ResearchPlan", {"questions": ["Zarnovia chess?", *PLAN]})
    # The search brings something new, so the model is asked again.
    calls = [("memos__open_memo", {"name": "x"}), ("get_latest_news", {"query": "Veldmark flood"})]
    model.script("tools", Reply(calls=calls))
    assert "Nightjar" in brief(private_user).node("research_node")
    assert "memos__open_memo" in prompts_for_the_web(model)
    assert "Nightjar" not in prompts_for_the_web(model)


def test_answers_of_unknown_origin_never_shape_a_web_query(private_user, model):
    secret, gate = "Project Nightjar holds 40 containers at Port Halvern.", Gate()
    history = [{"role": "user", "content": TOPIC}, {"role": "assistant", "content": secret}]
    for kind in ("chat", "brief"):
        private_user.ask("Is the port open?", kind, kind=kind, approve_plan=False, history=history)
    assert any("Nightjar" in request.prompt for request in model.calls("writer"))

    model.script("tools", Reply(calls=[("memos__find", {"query": "Halvern"})]))
    model.script("writer", [Reply(chunks=[f"{secret}\n\nThe next", gate]), REPORT])
    run_id = private_user.start(TOPIC, kind="brief", approve_plan=False)
    with private_user.stream("GET", f"/v1/runs/{run_id}/events") as reply:
        next(line for line in reply.iter_lines() if '"token"' in line and "Nightjar" in line)
    private_user.post(f"/v1/runs/{run_id}/cancel")
    private_user.ask("What else is new at Port Halvern?")
    assert "Nightjar" not in prompts_for_the_web(model)


async def test_a_brief_survives_a_restart_and_a_killed_replica(start_agent, web, model):
    gate = Gate()
    model.script("writer", [Reply(chunks=[REPORT, "\n", gate, FALSE]), f"{REPORT}\n{FALSE}\n"])
    with shared_server().database() as uri:
        settings = {"POSTGRES_CHECKPOINTER_URI": uri, "NEWS_AGENT_TAKEOVER_SECONDS": "2"}
        first = start_agent(**settings)
        with first.user("u") as user:
            run_id = brief(user, approve_plan=True).run_id
        first.stop()
        second = start_agent(**settings)
        with second.user("u") as user:
            user.post(f"/v1/runs/{run_id}/approve", json={"questions": PLAN[:2]})
            await gate.wait_reached()
            user.post(f"/v1/runs/{run_id}/steer", json={"message": "focus on prices"})
        searches = len(web.searches)
        second.popen.kill()
        third = start_agent(**settings)
        with third.user("u") as user:
            log = user.follow(run_id)
        third.stop()
    assert_well_formed(log.answer)
    assert "95 container" not in log.text
    assert "focus on prices" in model.calls("writer")[-1].prompt
    assert (len(model.calls("ResearchPlan")), len(web.searches)) == (1, searches)
