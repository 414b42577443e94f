"""Correcting an answer."""

from concurrent.futures import ThreadPoolExecutor

from tests.review.conftest import (
    COST,
    SHIPS,
    WRONG,
    ask,
    claim_with,
    edit,
    get,
    override,
    send,
    sign,
    writing,
)
from tests.support.model import Gate, Reply
from tests.support.replies import judge, lines_to_check
from tests.support.stories import STRIKE_FACT

TALKS = "Talks between union and port should resume on Friday"
BRIEF = f"""# Port Halvern

## Executive Summary

{STRIKE_FACT} [S]. Fish is rotting on the quays [S].

## Key Findings

- **2026-03-02**: Dockers downed tools [S].
- **2026-03-03**: Fruit became dearer [C].
- **2026-03-04**: A relief fund opened [C].

| Side | Pay rise |
|---|---|
| Union | 9 percent [S] |
| Port | 4 percent [S] |
"""


def checked_lines(model, since=0):
    calls = model.calls("SentenceChecks")[since:]
    return [text.rstrip(".") for call in calls for _, _, text in lines_to_check(call)]


def brief(user, model):
    model.script("writer", writing(BRIEF))
    labels = {"Port Halvern": None, "mayor": "unsupported"}
    model.script("SentenceChecks", judge({"dockers walked": "supported"} | labels))
    return ask(user, kind="brief", approve_plan=False)


def test_a_rewritten_sentence_is_checked_and_all_else_stays_to_the_letter(user, model):
    first = ask(user)
    wrong, calls = claim_with(first, WRONG), len(model.calls("SentenceChecks"))
    second = edit(user, first, {"claim": wrong["id"], "text": TALKS})
    cite = f"[{wrong['sources'][0]}]"
    assert second["answer"]["text"] == first["answer"]["text"].replace(
        f"{WRONG} {cite}. [unsupported]", f"{TALKS} {cite}."
    )
    assert checked_lines(model, calls) == [TALKS]
    assert "resume on Friday" in claim_with(second, TALKS)["evidence"][0]["quote"]
    assert (second["revision_of"], second["answer"]["version"]) == (first["id"], 2)
    assert (second["kind"], second["edited_by"]) == ("chat", user.name)
    assert get(user, first["id"]) == first

    third = edit(user, second, {"claim": 3, "text": f"{SHIPS.replace('14', '41')}. {WRONG}."})
    assert [claim["verdict"] for claim in third["answer"]["claims"][2:4]] == ["unsupported"] * 2
    assert third["answer"]["text"].count("[unsupported]") == 2
    versions = user.get(f"/v1/runs/{first['id']}/versions").json()["items"]
    assert [(one["run_id"], one["version"]) for one in versions] == [
        (run["id"], number) for number, run in enumerate((first, second, third), 1)
    ]


def test_a_dropped_source_takes_its_support_with_it(user, model):
    first = ask(user)
    [source] = claim_with(first, COST)["sources"]
    model.script("SentenceChecks", judge({"$3 million": "unsupported"}))
    calls = len(model.calls("SentenceChecks"))
    second = edit(user, first, {"drop_source": source})
    answer = second["answer"]
    assert f"[{source}]" not in answer["text"] and "Coast Ledger" not in answer["text"]
    assert source not in [one["id"] for one in answer["sources"]]
    assert f"{COST}. [unsupported]" in answer["text"]
    assert checked_lines(model, calls) == [COST]
    assert answer["claims"][:3] == first["answer"]["claims"][:3]


def test_an_override_keeps_the_machines_verdict_and_costs_no_call(user, model):
    first = ask(user)
    calls = len(model.calls("SentenceChecks"))
    second = edit(user, first, override(first, WRONG), override(first, SHIPS, "unsure", "Stale."))
    claim = claim_with(second, WRONG)
    assert (claim["verdict"], claim["checked_by"]) == ("supported", "reviewer")
    assert claim["review"] | {"at": None} == {
        "user": user.name,
        "at": None,
        "note": "Confirmed by phone.",
        "was": "unsupported",
    }
    text = second["answer"]["text"]
    assert "[unsupported]" not in text and text.count("[unconfirmed]") == 1
    third = edit(user, second, override(second, WRONG, "unsure"))
    assert claim_with(third, WRONG)["review"]["was"] == "unsupported"
    assert len(model.calls("SentenceChecks")) == calls


def test_a_briefs_title_timeline_and_table_follow_its_edits(user, model):
    first = brief(user, model)
    second = edit(
        user,
        first,
        {"title": "Halvern *at a standstill*"},
        {"claim": claim_with(first, "dearer")["id"], "remove": True},
        {"claim": claim_with(first, "relief")["id"], "text": "**2026-03-01**: A fund opened"},
        {"claim": claim_with(first, "4 percent")["id"], "remove": True},
    )
    gone = ("dearer", "| Port |")
    expected = [
        line.replace("03-04**: A relief", "03-01**: A")
        for line in first["answer"]["text"].split("\n")[1:]
        if not any(words in line for words in gone)
    ]
    assert second["answer"]["text"].split("\n") == [r"# Halvern \*at a standstill\*", *expected]
    assert second["answer"]["title"] == "Halvern *at a standstill*"
    assert [one["date"] for one in second["answer"]["timeline"]] == ["2026-03-01", "2026-03-02"]


def test_a_revision_starts_from_the_edits_and_keeps_their_verdicts(user, model):
    first = brief(user, model)
    rewrite = {"claim": claim_with(first, "Fish")["id"], "text": TALKS}
    second = edit(user, first, rewrite, override(first, "dearer", "unsupported", "It did not."))
    stale = user.post(f"/v1/runs/{first['id']}/revise", json={"message": "Add the ships"})
    assert stale.status_code == 409 and second["id"] in stale.text

    def revised(request):
        last = request.prompt.partition("<last_version>\n")[2].partition("\n</last_version>")[0]
        return last + writing("\n\nShips are queueing [S].")(request)

    model.script("writer", revised)
    calls = len(model.calls("SentenceChecks"))
    started = user.post(f"/v1/runs/{second['id']}/revise", json={"message": "Add the ships"})
    user.follow(started.json()["id"])
    third = get(user, started.json()["id"])
    assert (third["answer"]["version"], third["first_version"]) == (3, first["id"])
    assert third["answer"]["claims"][:-1] == second["answer"]["claims"]
    assert checked_lines(model, calls) == ["Ships are queueing"]


def test_an_edit_behind_a_message_that_revises_the_brief_loses_no_version(user, model):
    first, gate = brief(user, model), Gate()
    model.script("FetchDecision", Reply('{"task": "revise", "fetch": false}', gate=gate))
    revision = user.start("make it shorter")
    late = send(user, first, {"title": "Late"}).json()["id"]
    gate.release()
    assert revision in user.follow(late).error["message"]
    assert get(user, revision)["answer"]["version"] == 2


def test_later_questions_see_the_edited_text_alone(user, model):
    first = ask(user)
    edit(user, first, {"claim": claim_with(first, WRONG)["id"], "text": TALKS})
    model.script("FetchDecision", {"fetch": False})
    user.ask("Say that again, in French")
    prompt = model.calls("writer")[-1].prompt
    assert TALKS in prompt and WRONG not in prompt


def test_of_two_editors_the_second_is_refused_and_nobody_signs_meanwhile(people, model):
    owner = people[0]
    first = edit(owner, first := ask(owner), override(first, WRONG))
    gate = Gate()
    model.script("SentenceChecks", Reply(gate=gate))
    with ThreadPoolExecutor(4) as pool:
        replies = list(
            pool.map(lambda _: send(owner, first, {"claim": 1, "text": TALKS}), range(4))
        )
    assert sorted(reply.status_code for reply in replies) == [202, 409, 409, 409]
    assert sign(owner, first).json()["code"] == "wrong_state"

    [winner] = [reply.json()["id"] for reply in replies if reply.is_success]
    owner.post(f"/v1/runs/{winner}/cancel")
    gate.release()
    model.script("SentenceChecks", judge())
    again = owner.post(f"/v1/runs/{winner}/retry").json()
    assert TALKS in owner.follow(again["id"]).text

    key = {"headers": {"Idempotency-Key": "once"}}
    sent = [send(owner, again, {"title": "Once"}, **key).json()["id"] for _ in range(2)]
    assert sent[0] == sent[1]
    assert send(owner, again, {"title": "Twice"}, **key).status_code == 422


def test_edits_that_cannot_be_done_are_refused_whole_with_their_cause(user):
    first = ask(user)
    fine = {"claim": 1, "remove": True}
    for bad, cause in [
        ({"claim": 99, "remove": True}, "no claim 99"),
        ({"drop_source": 99}, "no source 99"),
        ({"claim": 1, "text": "Twice"}, "earlier edit"),
        ({"claim": 2, "text": "So says [77]."}, "[77]"),
        ({"claim": 2, "text": "See <img src=x> http://elsewhere.example/a"}, "no HTML"),
        ({"claim": 2, "text": "[1]"}, "no words"),
        ({"claim": 2, "verdict": "supported"}, "note"),
        ({"claim": 2, "text": "x", "remove": True}, "one of"),
        ({"claim": 2, "text": "Ships wait. " * 201}, "NEWS_AGENT_MAX_CHECK_CLAIMS"),
        ({"claim": 2, "text": "x" * 100_001}, "NEWS_AGENT_MAX_QUERY_CHARS"),
    ]:
        reply = send(user, first, fine, bad)
        assert reply.status_code == 422 and cause in reply.text, bad
    assert len(user.get("/v1/runs").json()["items"]) == 1


def test_without_a_model_extracts_are_edited_and_no_revision_loses_that(extractive_user):
    user = extractive_user
    first = ask(user, kind="brief", approve_plan=False)
    one, other = first["answer"]["claims"][:2]
    second = edit(
        user, first, {"claim": one["id"], "remove": True}, {"claim": other["id"], "text": TALKS}
    )
    before, after = (run["answer"]["text"].split("\n") for run in (first, second))
    assert len(after) == len(before) - 1
    [line] = set(after) - set(before)
    assert line.startswith(f"- {TALKS} [{other['sources'][0]}] [unconfirmed]")
    revision = user.post(f"/v1/runs/{second['id']}/revise", json={"message": "make it shorter"})
    assert "would lose the edits" in user.follow(revision.json()["id"]).error["message"]


def test_a_digests_changes_follow_its_edits(extractive_user):
    user = extractive_user
    first = ask(user, "Morning digest", topics=["Port Halvern dock strike", "Port Halvern traders"])
    one, other = (change["text"] for change in first["answer"]["changes"][:2])
    ids = [
        next(claim["id"] for claim in first["answer"]["claims"] if claim["text"][:40] in text)
        for text in (one, other)
    ]
    second = edit(user, first, {"claim": ids[0], "remove": True}, {"claim": ids[1], "text": TALKS})
    changed, *rest = second["answer"]["changes"]
    assert changed["text"].startswith(TALKS) and changed["verdict"] == "unsure"
    assert rest == first["answer"]["changes"][2:]
    assert second["kind"] == "digest" and one[:40] not in second["answer"]["text"]


def test_a_new_title_is_checked_and_a_false_one_cannot_be_signed(user, model):
    model.script("writer", writing(f"{STRIKE_FACT} [S]."))
    first = ask(user)
    labelled = edit(user, first, {"title": "Board note"})
    assert labelled["answer"]["text"] == first["answer"]["text"]
    assert labelled["answer"]["title"] == "Board note"
    false = edit(user, labelled, {"title": WRONG})
    assert false["answer"]["text"] == f"# {WRONG} [unsupported]\n\n{first['answer']['text']}"
    assert sign(user, false).status_code == 409
    mended = edit(user, false, {"title": "Board note"})
    assert sign(user, mended).status_code == 200
    assert sign(user, edit(user, mended, {"title": WRONG})).status_code == 409
