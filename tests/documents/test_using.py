"""A named document is a source like a page, and stays private."""

import json

from tests.documents import files
from tests.documents.files import INSURANCE, SECRET, upload
from tests.support.model import Gate, Reply
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike

STRANDED = "How many containers of vaccine are stranded at Port Halvern?"
WRITE_QUERIES = ("FetchDecision", "GapQueries", "ResearchPlan", "RevisionPlan", "tools")


def page_quoted(answer, quote):
    return {e["page"] for c in answer["claims"] for e in c["evidence"] if e["quote"] == quote}


def quoting(text):
    def write(request):
        [number] = [number for number, source in request.sources.items() if text in source][-1:]
        return f"{text[:-1]} [{number}]."

    return write


def sent_towards_the_web(model, web):
    prompts = [request.prompt for name in WRITE_QUERIES for request in model.calls(name)]
    assert prompts and web.searches
    return " ".join([*prompts, json.dumps(web.searches)])


def test_a_pdf_is_cited_by_page_beside_the_news_and_reaches_no_search(user, model, web):
    web.add(strike())
    document = upload(user, name="Zephyrine.pdf")
    model.script("writer", quoting(SECRET))

    first = user.ask(STRIKE_QUESTION, documents=[document], depth="advanced")
    again = user.ask("And the containers at Port Halvern?")

    assert len(model.calls("writer")[0].sources) == 2
    [source] = first.answer["sources"]
    assert (source["document_id"], source["url"]) == (document, None)
    assert page_quoted(first.answer, SECRET) == page_quoted(again.answer, SECRET) == {2}
    assert "Zephyrine" not in sent_towards_the_web(model, web)


def test_a_follow_up_reads_what_the_first_answer_left_out_of_a_long_document(user, model, web):
    filler = [f"Berth {n} at Port Halvern held {n + 7} containers last week." for n in range(1500)]
    text = "\n\n".join([*filler[:700], SECRET, *filler[700:], INSURANCE])
    document = upload(user, text.encode(), "memo.txt")
    model.script("FetchDecision", {"fetch": False})
    model.script("writer", [quoting(SECRET), quoting(INSURANCE)])

    user.ask(STRANDED, documents=[document])
    answer = user.ask("What does our insurer cover?").answer

    assert INSURANCE not in model.calls("writer")[0].prompt
    assert answer["claims"][0]["verdict"] == "supported"
    assert web.searches == []


def test_with_no_model_a_document_answers_while_the_search_is_down(extractive_user, web):
    document = upload(extractive_user)
    web.fail_searches()

    asked = extractive_user.ask(STRANDED, documents=[document])
    summary = extractive_user.ask("Summarise this document", "other", documents=[document])

    assert page_quoted(asked.answer, SECRET) == {2}
    assert (asked.answer["outcome"], "search_failed" in asked.warnings) == ("partial", True)
    assert files.OPENING in summary.text
    assert summary.warnings == []
    assert extractive_user.ask("Who won the cup final?").error["code"] == "search_unavailable"


def test_a_brief_and_its_revision_keep_a_document_from_their_researchers(user, model, web):
    web.add(strike())
    model.script("writer", lambda request: f"# Zephyrine at risk\n\n{quoting(SECRET)(request)}")
    model.script("RevisionPlan", {"questions": ["What do the dockers at Port Halvern want?"]})

    brief = user.ask(STRIKE_QUESTION, kind="brief", approve_plan=False, documents=[upload(user)])
    revision = user.post(f"/v1/runs/{brief.run_id}/revise", json={"message": "Add the demands."})
    revised = user.follow(revision.json()["id"])

    assert page_quoted(brief.answer, SECRET) == page_quoted(revised.answer, SECRET) == {2}
    assert "Zephyrine" not in sent_towards_the_web(model, web)


def test_the_draft_of_a_cancelled_run_stays_private_after_the_document_is_gone(user, model, web):
    web.add(strike())
    document, gate = upload(user), Gate()
    model.script("writer", [Reply(chunks=[f"{SECRET} More is", " to come. ", gate]), None])
    run_id = user.start(STRANDED, documents=[document])
    with user.stream("GET", f"/v1/runs/{run_id}/events", params={"events": "token"}) as tokens:
        next(line for line in tokens.iter_lines() if "Zephyrine" in line)

    user.delete(f"/v1/documents/{document}")
    user.ask(STRIKE_QUESTION)

    cancelled = user.get(f"/v1/runs/{run_id}").json()
    assert (cancelled["status"], "Zephyrine" in cancelled["partial_text"]) == ("cancelled", True)
    assert "Zephyrine" not in sent_towards_the_web(model, web)


def test_deleting_a_document_leaves_only_what_answers_quoted(start_agent, model, web):
    agent = start_agent(NEWS_AGENT_MODEL_CACHE_SECONDS="600")
    web.add(strike())
    model.script("writer", quoting(SECRET))

    def stored():
        return b"".join(path.read_bytes() for path in agent.data_dir.glob("*.*") if path.is_file())

    with agent.user() as user:
        document = upload(user)
        user.ask(STRANDED, documents=[document])
        brief = user.ask(STRANDED, "b", kind="brief", approve_plan=False, documents=[document])
        assert b"Brackwater" in stored()

        user.delete(f"/v1/documents/{document}")

        assert b"Brackwater" not in stored()
        model.script("writer", None)
        assert "Brackwater" not in json.dumps(user.ask(STRIKE_QUESTION))
        model.script("RevisionPlan", {"questions": [STRIKE_QUESTION]})
        revision = user.post(f"/v1/runs/{brief.run_id}/revise", json={"message": "More."})
        assert "document_missing" in user.follow(revision.json()["id"]).warnings


def test_a_watch_and_a_chat_completion_cite_a_document(extractive_user, web):
    user, asked = extractive_user, {"documents": [upload(extractive_user)]}
    watch = user.post("/v1/watches", json={"query": STRANDED, "every": "1d"} | asked).json()
    chat = {"model": "news-agent", "messages": [{"role": "user", "content": STRANDED}]}

    report = user.follow(user.post(f"/v1/watches/{watch['id']}/run").json()["id"])
    completion = user.post("/v1/chat/completions", json=chat | asked).json()

    assert page_quoted(report.answer, SECRET) == {2}
    assert SECRET in completion["choices"][0]["message"]["content"]
    assert "Zephyrine" not in json.dumps(web.searches)


def test_a_watch_forgets_what_it_had_yet_to_tell_of_a_deleted_document(extractive_user, web):
    user = extractive_user
    notes = [
        "Our vaccine shipment spoiled after its freezer lost power",
        "Timber buyers cancelled every spring order by letter",
        "The copper smelter halted two furnaces for lack of ore",
        "Barley farmers rented barns because silos overflowed",
        "Builders rationed cement across three housing estates",
        "Wool merchants moved their annual auction inland",
        "Lorry depots ran short of winter tyres and brake pads",
        "Printers thinned daily newspapers to save imported paper",
        "Bakers raised cake prices when sugar stocks dwindled",
        "Ferry owners borrowed diesel from navy reserves",
    ]
    ids = [upload(user, f"{note} in the Port Halvern strike.".encode(), "a.txt") for note in notes]
    asked = {"query": "Port Halvern strike", "every": "1d", "documents": ids}
    url = f"/v1/watches/{user.post('/v1/watches', json=asked).json()['id']}/run"
    assert user.follow(user.post(url).json()["id"]).answer["more_changes"]

    for document in ids:
        user.delete(f"/v1/documents/{document}")

    later = user.follow(user.post(url).json()["id"])
    assert (later.answer["changes"], set(later.warnings)) == ([], {"document_missing"})


def test_a_digest_quotes_a_named_document_and_one_that_is_not_cited_is_warned_of(
    extractive_user, user, web, model
):
    web.add(strike())
    exposure = "Norvik Foods ships 62 percent of its exports through Port Halvern."
    texts = exposure, "Our canteen serves soup every Tuesday."
    memo, menu = (upload(extractive_user, text.encode(), "memo.txt") for text in texts)

    brief = extractive_user.ask(
        "Port Halvern dock strike", kind="brief", approve_plan=False, documents=[memo, menu]
    )
    model.script("writer", quoting(STRIKE_FACT))
    answer = user.ask(STRIKE_QUESTION, documents=[upload(user)])

    assert exposure in brief.text and "soup" not in brief.text
    [unused] = [one for one in brief.of("warning") if one["code"] == "document_unused"]
    assert menu in unused["message"] and "document_unused" in answer.warnings
