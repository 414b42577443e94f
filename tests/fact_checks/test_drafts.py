"""A draft is checked against the news that it finds for itself."""

import csv
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from news_agent.no_model.drafts import draft_in, shared_queries
from news_agent.text.markdown import escape_verbatim, unescaped
from tests.documents.files import SECRET, upload
from tests.support.model import Gate, Reply
from tests.support.replies import judge
from tests.support.stories import STRIKE_FACT, days_ago, strike, strike_costs
from tests.support.web import Article

TRUE = "Some 1,200 dockers at Port Halvern began a strike over pay."
WRONG = "The Port Halvern union wants a pay rise of 19 percent."
MENDED = "The Port Halvern union wants a pay rise of 9 percent."
DRAFT = f"Dear all,\n\n{TRUE} {WRONG}"
REFUTED = {"verdict": "unsupported", "against": ["a pay rise of 9 percent"], "reason": "It is 9."}
PLAN = {"no_claim": [1], "searches": [{"query": "Port Halvern dock strike", "lines": [2, 3]}]}


def toll(dead, days, publisher):
    text = f"""{publisher} reporters reached Veldmark by boat, {days} days before this note.
The Veldmark flood has killed {dead} people, rescue officials said."""
    return Article(f"Veldmark flood toll at {dead}", text, publisher, days_ago(days))


def second_look(held, changed, correction=""):
    """Script the second look at the first claim, naming passages by a part of their words."""

    def reply(request):
        lines = re.findall(r"^(\d+)\. \((.*)$", request.messages[-1]["content"], re.MULTILINE)
        numbers = ([int(n) for n, line in lines if words in line] for words in (held, changed))
        look = dict(zip(("held", "changed"), numbers, strict=True))
        return {"claims": [{"n": 1, "correction": correction, **look}]}

    return reply


def test_claims_share_a_search_and_a_wrong_one_gets_a_checked_correction(user, model, web):
    web.add(strike())
    web.add(strike_costs())
    model.script("DraftPlan", PLAN)
    model.script("SentenceChecks", judge({"19 percent": REFUTED}))
    model.script("SecondLooks", {"claims": [{"n": n, "correction": MENDED} for n in (1, 2)]})

    log = user.ask(DRAFT, kind="check")

    true, wrong = log.answer["claims"]
    assert [search["query"] for search in web.searches[:-1]] == ["Port Halvern dock strike"] * 2
    assert "19" in web.searches[-1]["query"]
    assert (true["text"], true["verdict"], true["independent_sources"]) == (TRUE, "supported", 1)
    assert (wrong["verdict"], wrong["evidence"][0]["against"]) == ("unsupported", True)
    assert (true["correction"], wrong["correction"]["text"]) == (None, MENDED)
    assert MENDED in model.calls("SentenceChecks")[-1].prompt
    assert log.text.startswith(f"Dear all,\n\n{TRUE} [1] {WRONG} [unsupported]\n")
    assert log.streamed == log.text[: log.answer["body_end"]]
    assert [event["claim"] for event in log.of("claim")] == log.answer["claims"]
    exported = user.get(f"/v1/runs/{log.run_id}/export", params={"format": "txt"}).text
    assert exported.startswith("Fact check")
    assert all(part in exported for part in (WRONG, MENDED, "says otherwise"))


@pytest.mark.parametrize("verdict", ["unsupported", "unsure"])
def test_a_correction_that_does_not_pass_is_not_offered(user, model, web, verdict):
    web.add(strike())
    model.script("SentenceChecks", judge({"19 percent": REFUTED, "seven": verdict}))
    model.script("SecondLooks", {"claims": [{"n": 1, "correction": "It wants seven percent."}]})

    log = user.ask(WRONG, kind="check")

    assert "seven" in model.calls("SentenceChecks")[-1].prompt
    assert "seven" not in json.dumps(log)


def test_a_claim_is_overtaken_only_by_a_later_report(user, model, web):
    web.add(toll(12, 6, "Valley Post"))
    web.add(toll(31, 1, "Hill Courier"))
    claim = "The Veldmark flood has killed {} people.".format
    quoting = {f"{n} people": {"quotes": [f"has killed {n} people"]} for n in (12, 31)}
    model.script("SentenceChecks", judge(quoting))
    model.script("SecondLooks", second_look("killed 12", "killed 31", claim(31)))

    old = user.ask(claim(12), kind="check")
    model.script(
        "SentenceChecks", judge({"31": {**quoting["31 people"], "against": ["killed 12"]}})
    )
    model.script("SecondLooks", second_look("killed 31", "killed 12", claim(12)))
    [new] = user.ask(claim(31), "other", kind="check").answer["claims"]

    [overtaken] = old.answer["claims"]
    assert (overtaken["verdict"], overtaken["overtaken"]) == ("unsupported", True)
    assert [("31" in e["quote"], e["against"]) for e in overtaken["evidence"]] == [(1, 1), (0, 0)]
    assert overtaken["correction"]["text"] == claim(31)
    assert f"**Overtaken:** {claim(12)}" in old.text
    assert f"(Hill Courier, {days_ago(1):%Y-%m-%d}; says otherwise)" in old.text
    assert len(model.calls("SecondLooks")) == 2
    assert (new["verdict"], new["overtaken"], new["correction"]) == ("supported", False, None)


def test_with_no_reader_the_closest_passages_stand_beside_each_claim(extractive_user, web):
    web.add(strike(published="2024-03-04"))
    web.add(strike_costs(published="2024-03-09"))
    text = f"{TRUE.replace('began', 'began *')}\r\n\r\nIs that so? Penguins [3] run Mars."

    reply = extractive_user.post("/v1/checks", json={"text": text, "as_of": "2024-03-05"}).json()

    close, unheard_of = reply["claims"]
    [source] = reply["sources"]
    assert [text[c["start"] : c["end"]] for c in reply["claims"]] == [
        close["text"],
        "Penguins [3] run Mars.",
    ]
    assert (close["verdict"], unheard_of["verdict"]) == ("unsure", "unsure")
    assert [(e["source"], e["quote"]) for e in close["evidence"]] == [
        (source["id"], f"{STRIKE_FACT}.")
    ]
    assert unheard_of["evidence"] == []
    assert extractive_user.get(f"/v1/runs/{reply['run_id']}").json()["kind"] == "check"


def test_a_failed_search_is_an_error_unless_a_document_can_answer(extractive_user, web):
    web.fail_searches()
    body = {"claims": [SECRET]}

    failed = extractive_user.post("/v1/checks", json=body)
    reply = extractive_user.post("/v1/checks", json=body | {"documents": [upload(extractive_user)]})

    assert (failed.status_code, failed.json()["code"]) == (502, "search_unavailable")
    [claim] = reply.json()["claims"]
    assert (claim["verdict"], claim["evidence"][0]["page"]) == ("supported", 2)
    assert reply.json()["warnings"][0]["code"] == "search_failed"
    url = f"/v1/runs/{reply.json()['run_id']}/export"
    page, sheet = (extractive_user.get(url, params={"format": f}).text for f in ("html", "csv"))
    assert "uploaded document · p. 2" in page
    assert [row["Page"] for row in csv.DictReader(sheet.splitlines())] == ["2"]


def test_a_long_draft_keeps_to_its_searches_and_a_longer_one_is_refused(extractive_user, web):
    lines = [f"Mayor Abel{chr(97 + n % 26) * (1 + n // 26)} opened bridge {n}." for n in range(201)]

    log = extractive_user.ask(" ".join(lines[:40]), kind="check")
    refused = extractive_user.post("/v1/checks", json={"text": " ".join(lines)})

    assert (len(log.answer["claims"]), len(web.searches)) == (40, 12)
    assert "NEWS_AGENT_MAX_CHECK_CLAIMS" in refused.json()["detail"]


def test_a_chat_message_starts_a_check_of_the_text_in_it(user, extractive_user, model, web):
    web.add(strike())
    model.script("FetchDecision", {"task": "check", "draft_opening": "Some 1,200 dockers at Port"})

    for asker, opening in ((user, "Is my intro right? "), (extractive_user, "Fact-check this: ")):
        log = asker.ask(opening + TRUE)

        run = asker.get(f"/v1/runs/{log.run_id}").json()
        assert (run["kind"], run["query"]) == ("check", opening + TRUE)
        assert [claim["text"] for claim in log.answer["claims"]] == [TRUE]


async def test_a_check_is_taken_over_without_searching_again(start_agent, model, web):
    web.add(strike())
    gate = Gate()
    model.script("SentenceChecks", [Reply(gate=gate), judge()])
    first = start_agent(NEWS_AGENT_TAKEOVER_SECONDS="1")
    with first.user("ada") as user:
        run_id = user.start(TRUE, kind="check")
    await gate.wait_reached()
    searches = len(web.searches)

    first.popen.kill()
    with start_agent(**first.settings).user("ada") as user:
        log = user.follow(run_id)

    assert [claim["verdict"] for claim in log.answer["claims"]] == ["supported"]
    assert (len(web.searches), len(log.of("source"))) == (searches, 1)


@pytest.mark.parametrize(
    ("message", "draft"),
    [
        ("Please fact check my draft:\n\nOne. Two.", "One. Two."),
        ("Can you verify this claim? \nOne.", "One."),
        ("Fact-checkers at Norbank: what happened?", None),
        ("Check Point: latest results", None),
    ],
)
def test_rules_tell_a_request_for_a_check(message, draft):
    assert draft_in(message) == draft


def test_sentences_on_one_subject_share_the_few_searches():
    lines = [TRUE, "The Veldmark flood killed 12 people.", WRONG, "The Veldmark flood cut roads."]

    assert list(shared_queries({n: (s, "") for n, s in enumerate(lines)}, 2).values()) == [
        [0, 2],
        [1, 3],
    ]


@given(st.lists(st.sampled_from([*"*_`[]()<>!\\&~ a1", "amp;", "http://b.example", "[3]"])))
def test_a_draft_shows_to_the_letter_and_stays_text(pieces):
    text = f"A{''.join(pieces)}z"
    [line] = MarkdownIt("commonmark").enable("strikethrough").parseInline(escape_verbatim(text))

    assert [(token.type, token.content) for token in line.children] == [("text", text)]
    assert unescaped(escape_verbatim(text)) == text


def test_taking_a_correction_gives_a_version_with_a_new_list_of_verdicts(user, model, web):
    web.add(strike())
    model.script("SentenceChecks", judge({"19 percent": REFUTED, "Dear": None}))
    first = user.ask(DRAFT, kind="check")

    edits = {"edits": [{"claim": 2, "text": MENDED}]}
    edited = user.follow(user.post(f"/v1/runs/{first.run_id}/edits", json=edits).json()["id"])

    assert "19 percent" not in edited.text
    assert edited.text.count("## Verdicts") == 1
    assert f"**Supported:** {MENDED[:-1]}" in edited.text


def test_a_refuted_claim_is_searched_for_in_its_own_words(user, model, web):
    web.add(toll(31, 1, "Hill Courier"))
    web.add(Article("River rises", "Some 12 people drowned there.", "Valley Post", days_ago(6)))
    model.script("DraftPlan", {"searches": [{"query": "Veldmark flood toll", "lines": [1, 2]}]})
    refuted = {"verdict": "unsupported", "against": ["has killed 31 people"]}
    model.script("SentenceChecks", judge({"12": refuted, "bridge": "unsupported"}))
    model.script("SecondLooks", second_look("12 people", "killed 31"))

    log = user.ask(
        "Some 12 people drowned in Veldmark. The Veldmark flood broke a bridge.", kind="check"
    )

    overtaken, unreported = log.answer["claims"]
    assert "Some 12" not in model.calls("SentenceChecks")[0].prompt.rpartition("</source>")[0]
    assert (overtaken["overtaken"], unreported["verdict"]) == (True, "unsure")
    assert [source["publisher"] for source in log.answer["sources"]] == [
        "Hill Courier",
        "Valley Post",
    ]
