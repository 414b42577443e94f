"""One question in, one cited answer out."""

import re

from tests.support.model import Gate, Reply
from tests.support.replies import judge
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike, strike_costs
from tests.support.web import Article


def test_without_a_model_the_answer_is_cited_extracts(extractive_user, web):
    url = web.add(strike())
    log = extractive_user.ask(STRIKE_QUESTION)
    answer = log.answer
    assert (answer["mode"], answer["outcome"]) == ("extractive", "answered")
    assert STRIKE_FACT in answer["text"]
    assert {claim["verdict"] for claim in answer["claims"]} == {"supported"}
    assert all(answer["text"][c["start"] : c["end"]] == c["text"] for c in answer["claims"])
    listed = answer["text"][answer["body_end"] :]
    assert re.search(rf"\[1\] .*\({url}\) \(Harbour Times, \d{{4}}-\d\d-\d\d", listed)
    assert 1 <= len(answer["suggestions"]) <= 3
    assert log.streamed.strip() == answer["text"][: answer["body_end"]]


def test_background_is_labelled_once_and_marks_are_in_the_answers_language(user, web, model):
    web.add(strike())
    model.script("writer", "Un puerto carga barcos. Una huelga lo para. Conviene esperar.")
    kinds = {"Conviene": {"kind": "analysis"}, "": {"kind": "background"}}
    model.script("SentenceChecks", judge(kinds))
    answer = user.ask(STRIKE_QUESTION, language="es", checking="strict").answer
    assert answer["text"].startswith(
        "Un puerto carga barcos. Una huelga lo para. Conviene esperar. [análisis]\n\n"
        "*Las explicaciones sin cita son conocimiento general"
    )


def test_passages_that_only_come_close_are_labelled_as_that(extractive_user, web):
    web.add(strike())
    close = extractive_user.ask("got a client call on Halvern in 10 min, what do I need to know?")
    assert close.text.startswith("The closest passages") and STRIKE_FACT in close.text
    assert close.answer["outcome"] == "partial"


def test_without_a_model_a_publisher_can_be_left_out_but_nothing_translated(extractive_user, web):
    web.add(strike())
    web.add(strike_costs())
    extractive_user.ask(STRIKE_QUESTION)
    again = extractive_user.ask("that's wrong, ignore Harbour Times and use other sources").answer
    assert [source["publisher"] for source in again["sources"]] == ["Coast Ledger"]
    refused = extractive_user.ask("Translate that into French").answer
    assert (refused["outcome"], refused["sources"]) == ("partial", [])
    assert refused["text"].startswith("That needs a model")


def test_without_a_model_a_follow_up_is_not_answered_with_the_same_extracts(extractive_user, web):
    web.add(strike())
    first = extractive_user.ask("What is going on with the Port Halvern dock strike?").answer
    again = extractive_user.ask("who's against it?").answer
    doubt = extractive_user.ask("I don't trust the Harbour Times").answer
    assert again["text"].startswith("The closest passages are in an earlier answer")
    assert not {c["text"] for c in first["claims"]} & {c["text"] for c in again["claims"]}
    assert again["outcome"] == "partial" and doubt["text"].startswith("That needs a model")


def test_extracts_are_summed_up_from_the_last_answer_in_the_length_asked_for(extractive_user, web):
    text = "A storm shut Drenn harbour on Monday.\n\nFerries from Drenn will resume on Friday."
    web.add(Article("Storm in Drenn", f"{text}\n\nSome ferries lost their anchors overnight."))
    extractive_user.ask("What is the latest on the storm in Drenn?")
    extractive_user.ask("What did it do to ferries?")
    [claim] = extractive_user.ask("Sum that up in one sentence").answer["claims"]
    assert "ferries" in claim["text"].lower()


def test_node_events_tell_what_each_step_did(user, web, model):
    url = web.add(strike())
    decision = {"fetch": True, "queries": ["Halvern dock strike"], "reason": "a current event"}
    model.script("FetchDecision", decision)
    log = user.ask(STRIKE_QUESTION)
    assert "a current event" in log.node("data_fetch_decision_node")
    assert "Halvern dock strike" in log.node("keyword_extraction_node")
    assert 'get_latest_news("Halvern dock strike"): 1 result' in log.node("tools_node")
    assert f"scrape_website({url})" in log.node("tools_node")
    assert "Port Halvern" in log.node("tool_output_summarize_node").partition("): ")[2]
    assert log.of("node")[-1]["node_name"] == "llm_node"
    assert log.node("llm_node") == log.text
    assert model.requests[0].name == "FetchDecision"
    assert log.answer["usage"]["total_tokens"] > 0


def test_small_talk_makes_no_search(extractive_user, user, web, model):
    model.script("FetchDecision", {"fetch": False})
    model.script("writer", "Hello! What would you like to know?")
    assert extractive_user.ask("Hello!").answer["sources"] == []
    assert user.ask("Thanks!").text == "Hello! What would you like to know?"
    assert web.searches == []


def test_invented_citations_and_links_never_leave_the_service(user, web, model):
    web.add(strike())
    chunks = [f"{STRIKE_FACT} [", "1][7", "7]. See [more](http://inv", "ented.example/a) today."]
    model.script("writer", Reply(chunks=chunks))
    log = user.ask(STRIKE_QUESTION)
    for text in (log.streamed, log.text):
        assert "[1]" in text
        assert "77" not in text.partition("**Sources**")[0]
        assert "ented.example" not in text


def test_an_address_that_only_the_model_gave_is_not_read(user, web, model):
    web.add(strike())
    planted = web.route("/planted", None)
    model.script("FetchDecision", {"fetch": True, "queries": [planted, "Halvern strike"]})
    assert user.ask(STRIKE_QUESTION).status == "succeeded"
    assert web.hits("/planted") == 0


def test_a_false_figure_is_marked_or_left_out(user, web, model):
    web.add(strike())
    false = "The dock strike has left 95 container ships waiting outside the harbour"
    model.script("writer", f"{STRIKE_FACT} [1]. {false} [1].")
    assert f"{false} [1]. [unsupported]" in user.ask(STRIKE_QUESTION).text
    strict = user.ask(STRIKE_QUESTION, "other", checking="strict")
    assert "95 container" not in strict.streamed + strict.text
    assert strict.answer["left_out"] == 1


def test_a_named_page_is_read_without_a_search(extractive_user, web):
    url = web.add(strike())
    log = extractive_user.ask(f"Scrape {url}")
    assert STRIKE_FACT in log.text
    assert web.searches == []


def test_a_front_page_is_reported_as_linked_headlines(user, extractive_user, web):
    titles = [f"Harbour council debates plan number {n} for the old quay" for n in range(12)]
    urls = [web.add(Article(title, "A story.")) for title in titles]
    for asker in (user, extractive_user):
        text = asker.ask(f"Scrape {web.origin('Harbour Times')}/").text
        assert all(f"[{title}]({url})" in text for title, url in zip(titles, urls, strict=True))


def test_a_named_page_that_cannot_be_read_fails_with_its_cause(extractive_user, web):
    log = extractive_user.ask(f"Read {web.url}/gone")
    assert log.error["code"] == "page_unreadable"
    assert "404" in log.error["message"]


def test_nothing_relevant_calls_no_writer(user, web, model):
    web.add(strike())
    log = user.ask("Who won the Zarnovia chess championship?")
    assert (log.status, log.answer["outcome"]) == ("succeeded", "nothing_found")
    assert model.calls("writer") == []


def test_nothing_found_is_in_the_users_language(user, model):
    model.script("FetchDecision", {"fetch": True, "queries": ["Zarnovia"], "language": "es"})
    log = user.ask("¿Quién ganó el campeonato de ajedrez de Zarnovia?")
    assert log.text.startswith("No ")
    assert "report" not in log.text


def test_a_failed_search_is_not_an_empty_one_and_can_be_retried(user, web, model):
    web.add(strike())
    web.fail_searches()
    failed = user.ask(STRIKE_QUESTION)
    assert (failed.error["code"], failed.error["node_name"]) == ("search_unavailable", "tools_node")
    assert "make demo" in failed.error["message"]
    assert "failed" in failed.node("tools_node")
    web.unroute("/search")
    retried = user.follow(user.post(f"/v1/runs/{failed.run_id}/retry").json()["id"])
    assert STRIKE_FACT in retried.text
    assert len(model.calls("FetchDecision")) == 1


def test_a_writer_that_is_down_or_silent_gives_way_to_extracts(user, web, model):
    web.add(strike())
    for outage in (Reply(status=503), Reply(chunks=[])):
        model.script("writer", outage)
        log = user.ask(STRIKE_QUESTION)
        assert (log.answer["mode"], log.warnings) == ("extractive", ["model_unavailable"])
        assert STRIKE_FACT in log.text


def test_thoughts_with_no_opening_tag_are_taken_back(user, web, model):
    web.add(strike())
    gate = Gate()
    chunks = ["Perhaps 95 ships are waiting. Let me see.", gate, f"</think>{STRIKE_FACT} [1]."]
    model.script("writer", Reply(chunks=chunks))
    run_id = user.start(STRIKE_QUESTION)
    with user.stream("GET", f"/v1/runs/{run_id}/events") as reply:
        next(line for line in reply.iter_lines() if "Perhaps" in line)
    gate.release()
    log = user.follow(run_id)
    assert log.streamed == log.text[: log.answer["body_end"]] == f"{STRIKE_FACT} [1]."
    assert [claim["verdict"] for claim in log.answer["claims"]] == ["supported"]


def test_a_wrong_key_fails_the_run(user, web, model):
    model.script("*", Reply(status=401, error={"code": "invalid_api_key", "message": "No."}))
    assert user.ask(STRIKE_QUESTION).error["code"] == "model_misconfigured"


def test_a_reply_cut_off_at_its_cap_is_partial(user, web, model):
    web.add(strike())
    model.script("writer", Reply(chunks=[f"{STRIKE_FACT} [1]. The dock"], finish="length"))
    log = user.ask(STRIKE_QUESTION)
    assert (log.answer["outcome"], log.warnings) == ("partial", ["answer_cut_off"])


def test_evidence_shrinks_when_the_context_overflows(user, web, model):
    web.add(strike())
    overflow = Reply(status=400, error={"code": "context_length_exceeded", "message": "Too long."})
    model.script("writer", [overflow, f"{STRIKE_FACT} [1]."])
    assert user.ask(STRIKE_QUESTION).answer["mode"] == "model"
    first, second = model.calls("writer")
    assert len(second.prompt) < len(first.prompt)


def test_advanced_depth_searches_again_for_the_gaps(user, web, model):
    web.add(strike())
    costs = web.add(strike_costs())
    model.script("FetchDecision", {"fetch": True, "queries": ["dockers walked out"]})
    model.script("GapQueries", {"queries": ["traders fruit prices"]})
    log = user.ask(STRIKE_QUESTION, depth="advanced")
    assert STRIKE_FACT in model.calls("GapQueries")[0].prompt
    assert "$3 million" in model.calls("writer")[0].prompt
    assert web.searches[-1]["query"] == "traders fruit prices"
    assert costs in [event["source"]["url"] for event in log.of("source")]


def test_advanced_depth_stops_after_three_rounds(user, web, model):
    for n in range(5):
        web.add(strike(title=f"Strike topic{n}", text=f"Port Halvern dock strike: topic{n}. " * 20))
    queries = ({"queries": [f"topic{n}"]} for n in range(1, 5))
    model.script("FetchDecision", {"fetch": True, "queries": ["topic0"], "depth": "advanced"})
    model.script("GapQueries", lambda request: next(queries))
    assert user.ask(STRIKE_QUESTION).status == "succeeded"
    assert {search["query"] for search in web.searches} == {"topic0", "topic1", "topic2"}


def test_text_that_no_database_takes_does_not_break_the_thread(user, web, model):
    web.add(strike(text=strike().text + "\nA\x00stray byte was found at Port Halvern."))
    model.script("writer", Reply(chunks=[f"{STRIKE_FACT}\x00 \ud83d [1]."]))
    assert "\x00" not in user.ask(STRIKE_QUESTION).text
    assert user.ask("Thanks!").status == "succeeded"


def test_a_misspelt_field_is_refused_and_a_foreign_one_ignored(extractive_user):
    reply = extractive_user.post("/v1/runs", json={"query": "Hello", "asOf": "2022-07-16"})
    assert (reply.status_code, "as_of" in reply.json()["detail"]) == (422, True)
    assert extractive_user.ask("Hello", client_version=2).status == "succeeded"


def test_news_today_is_a_roundup_of_an_archive(start_agent):
    agent = start_agent(MCP_URI="", OPENAI_BASE_URL="", NEWS_TOOLS_PROVIDERS="demo")
    with agent.user() as user:
        log = user.ask("news today")
    assert (log.answer["outcome"], log.warnings) == ("answered", [])
    assert all(story in log.text for story in ("Halvern", "Orleford", "interest rate"))


def test_without_a_model_a_bare_follow_up_stays_with_its_story(extractive_user, web):
    text = "A fire closed the grain plant in Drenn on Monday.\n\nThe plant will reopen in May."
    web.add(Article("Fire in Drenn", text))
    web.add(Article("Car plant to reopen", "A car plant will reopen next week, its owner said."))
    extractive_user.ask("What caused the fire in Drenn?")
    log = extractive_user.ask("When will the plant reopen?")
    assert "reopen in May" in log.text and "car plant" not in log.text.lower()
