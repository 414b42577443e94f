"""Whole checks, through HTTP, against the scripted web and model."""

from xml.etree import ElementTree

import feedparser
import httpx
import pytest

from news_agent.text.sentences import sentences_of
from tests.support.model import Reply as ModelReply
from tests.support.replies import judge
from tests.support.web import Article, Reply
from tests.watches.story import FIRST, INQUIRY, QUESTION, TOLL, article, check, create, kinds


def feed(watch):
    return httpx.get(watch["feed_url"], trust_env=False, verify=False)


def test_a_feed_entry_is_named_for_its_newest_article(extractive_user, web):
    watch = create(extractive_user)
    web.add(article(FIRST, 9))
    newest = "Engineers reopened the Kestrel Valley railway on Friday after the flood."
    web.add(article(newest, 2, "Evening Ledger"))
    assert len(check(extractive_user, watch).answer["sources"]) == 2
    assert feedparser.parse(feed(watch).content).entries[0].title == newest


def test_a_story_is_told_as_it_develops_and_nothing_twice(extractive_user, web):
    user, watch = extractive_user, create(extractive_user)
    web.add(article(FIRST, 9))
    first = check(user, watch)
    assert set(kinds(first)) == {"new"} and first.answer["outcome"] == "answered"
    assert first.streamed.rstrip() == first.text[: first.answer["body_end"]]

    web.add(article(FIRST, 8, "Coast Wire"))
    quiet = check(user, watch)
    assert (quiet.answer["outcome"], kinds(quiet)) == ("nothing_found", [])

    url = web.add(article(TOLL, 2, "Evening Ledger"))
    update = check(user, watch).answer
    [change], [source] = update["changes"], update["sources"]
    assert (change["kind"], change["text"]) == ("updated", f"{TOLL} [{source['id']}]")
    assert "12 people" in change["previous"] and source["url"] == url
    assert [claim["verdict"] for claim in update["claims"]] == ["supported"]

    assert kinds(check(user, watch)) == []
    runs = user.get("/v1/runs", params={"thread_id": watch["thread_id"]}).json()["items"]
    assert [run["kind"] for run in runs] == ["watch"] * 4
    entries = feedparser.parse(feed(watch).content).entries
    assert [entry.title for entry in entries] == [TOLL, FIRST.partition(" The water")[0]]
    assert entries[0].link == url


def test_a_replay_sees_nothing_that_came_later(extractive_user, web):
    web.add(Article(QUESTION, FIRST, published="2021-03-01"))
    web.add(Article(QUESTION, INQUIRY, published="2021-03-12"))
    watch = create(extractive_user)

    days = ["2021-02-28", "2021-03-07", "2021-03-14", "2021-03-21"]
    texts = [check(extractive_user, watch, as_of=day).text for day in days]

    assert [("killed 12" in text, "inquiry" in text) for text in texts] == [
        (False, False),
        (True, False),
        (False, True),
        (False, False),
    ]


def test_a_page_that_is_rewritten_in_place_is_read_again(extractive_user, web):
    story = article(f"{FIRST}\n\n{INQUIRY}")
    url, watch = web.add(story), create(extractive_user)
    check(extractive_user, watch)

    story.text = story.text.replace("12", "19")

    update = check(extractive_user, watch)
    assert kinds(update) == ["updated"] and update.answer["sources"][0]["url"] == url
    assert "The page has changed" in update.text


def test_a_quoted_sentence_that_is_corrected_or_withdrawn_is_told_once(extractive_user, web):
    user, story = extractive_user, article(f"{FIRST}\n\n{INQUIRY}")
    web.add(story)
    watch = create(user)
    _, inspected, evacuated = sentences_of(FIRST)
    assert inspected in check(user, watch).text

    story.text = story.text.replace("3,000", "300").replace(f"{inspected} ", "")
    log = check(user, watch)

    assert kinds(log) == ["corrected", "corrected"]
    now = {change["previous"]: change["text"] for change in log.answer["changes"]}
    assert "withdrawn" in now[inspected] and "About 300 residents" in now[evacuated]
    assert kinds(check(user, watch)) == []
    story.text = "Loading…"
    assert kinds(check(user, watch)) == [], "a page that cannot be read has withdrawn nothing"


def test_a_page_that_could_not_be_read_gets_another_chance_on_another_day(extractive_user, web):
    story = Article(QUESTION, "Loading…", published="2021-03-01")
    web.add(story)
    watch = create(extractive_user)
    assert kinds(check(extractive_user, watch, as_of="2021-03-01")) == []

    story.text = f"{FIRST}\n\n{INQUIRY}"

    assert "killed 12" in check(extractive_user, watch, as_of="2021-03-02").text


def test_what_a_report_has_no_room_for_is_counted_and_told_next(extractive_user, web):
    for n in range(12):
        text = f"The Kestrel Valley flood closed {20 + n} roads near Ward{n} on Monday."
        web.add(article(text, n + 1))
    watch = create(extractive_user)

    first, second, third = (check(extractive_user, watch).answer for _ in range(3))

    assert [len(one["changes"]) for one in (first, second, third)] == [8, 4, 0]
    assert (first["more_changes"], second["more_changes"]) == (4, 0)
    assert "4 more will come in the next report" in first["text"]
    assert len({change["text"] for change in first["changes"] + second["changes"]}) == 12
    assert len(second["sources"]) == 4 and third["usage"]["searches"] == 1


def test_a_failed_search_is_never_a_quiet_day_and_loses_nothing(extractive_user, web):
    user, watch = extractive_user, create(extractive_user)
    web.route("/search", lambda _: Reply({}, 400))
    web.add(article(FIRST))
    failed = check(user, watch)
    assert (failed.status, failed.error["code"]) == ("failed", "search_unavailable")

    web.unroute("/search")
    assert "killed 12" in check(user, watch).text
    assert user.post(f"/v1/runs/{failed.run_id}/retry").status_code == 409


def test_filters_apply_and_a_change_of_filter_repeats_nothing(extractive_user, web):
    web.add(article(FIRST, 3))
    web.add(article(INQUIRY, 2, "Coast Wire"))
    watch = create(extractive_user, exclude_domains=[web.host("Coast Wire")])
    assert "inquiry" not in check(extractive_user, watch).text

    extractive_user.patch(f"/v1/watches/{watch['id']}", json={"exclude_domains": []})

    [change] = check(extractive_user, watch).answer["changes"]
    assert change["text"].startswith(INQUIRY)


def test_the_feed_keeps_text_as_text_and_its_token_can_be_revoked(extractive_user, web):
    web.add(article("The Kestrel Valley flood cut power to R&D_labs at < 5% of sites on Monday."))
    watch = create(extractive_user, query=f"{QUESTION} <b>\x0b&")
    check(extractive_user, watch)

    reply = feed(watch)
    parsed = feedparser.parse(reply.content)
    assert reply.headers["content-type"] == "application/atom+xml" and not parsed.bozo
    assert parsed.feed.title == f"{QUESTION} <b> &"
    assert "R&D_labs at < 5% of" in "".join(ElementTree.fromstring(reply.content).itertext())

    renewed = extractive_user.post(f"/v1/watches/{watch['id']}/revoke-feed").json()
    assert feed(watch).status_code == 404
    assert feedparser.parse(feed(renewed).content).entries[0].id == parsed.entries[0].id


def test_the_story_so_far_is_read_exported_and_asked_for(extractive_user, web):
    user, watch = extractive_user, create(extractive_user)
    path = f"/v1/watches/{watch['id']}/story"
    assert user.get(path).json()["timeline"] == []
    for day, text in (("2021-03-01", FIRST), ("2021-03-03", TOLL)):
        web.add(Article(QUESTION, text, published=day))
        check(user, watch, as_of=day)

    story = user.get(path).json()

    first, *_, last = story["timeline"]
    assert (first["date"], first["superseded_by"]) == ("2021-03-01", TOLL)
    assert (last["date"], last["kind"], last["superseded_by"]) == ("2021-03-03", "updated", None)
    assert {*first["sources"], *last["sources"]} == {one["id"] for one in story["sources"]}
    exported = user.get(f"{path}/export", params={"format": "txt"}).text
    assert "Superseded (2021-03-03)" in exported and "risen to 19" in exported
    asked = user.ask("What is the story so far?", watch["thread_id"]).answer
    assert asked["timeline"] == story["timeline"] and asked["usage"]["searches"] == 0


def test_a_model_decides_the_changes_but_cannot_invent_or_lose_one(user, web, model):
    web.add(article(FIRST, 3))
    web.add(article(INQUIRY, 2, "Coast Wire"))
    worded = "A flood killed 12 people in Kestrel Valley on Monday."
    changes = [
        {"sentence": 1, "text": worded, "major": True, "date": "2021-03-01"},
        {"sentence": 3, "text": "About 90,000 were evacuated.", "kind": "updated", "earlier": 7},
        {"sentence": 99, "text": "The dam has burst."},
    ]
    model.script("WatchChanges", {"changes": changes})
    model.script("SentenceChecks", judge({"90,000": "unsupported"}))
    watch = create(user)

    answer = check(user, watch).answer

    texts = [change["text"].rpartition(" [")[0] for change in answer["changes"]]
    assert texts == [worded, INQUIRY, sentences_of(FIRST)[2]] and answer["mode"] == "model"
    assert {change["kind"] for change in answer["changes"]} == {"new"}
    assert answer["changes"][0]["date"] == "2021-03-01"
    claim = answer["claims"][0]
    assert answer["text"][claim["start"] : claim["end"]] == worded
    model.reset()
    web.add(article(FIRST, 1, "Evening Ledger"))
    assert kinds(check(user, watch)) == [] and model.requests == []


@pytest.mark.parametrize("reply", [{"changes": []}, ModelReply(status=503)], ids=["mute", "down"])
def test_changes_are_quoted_when_the_model_adds_nothing(user, web, model, reply):
    web.add(article(INQUIRY))
    model.script("WatchChanges", reply)

    answer = check(user, create(user)).answer

    assert INQUIRY in answer["changes"][0]["text"] and answer["mode"] == "extractive"


def test_a_model_says_what_conflicts_and_what_adds_nothing(user, web, model):
    web.add(article(INQUIRY, 5))
    watch = create(user)
    check(user, watch)
    denial = "No such hearing on the Kestrel Valley flood exists, the speaker of the house said."
    web.add(article(denial, 3, "A Wire"))
    web.add(article("Lawmakers will probe the causes of the Kestrel Valley flood.", 2, "B Wire"))
    change = {"sentence": 1, "kind": "contradicted", "earlier": 1}
    model.script("WatchChanges", {"changes": [change], "nothing_new": [3]})

    [found] = check(user, watch).answer["changes"]

    assert (found["kind"], found["previous"]) == ("contradicted", INQUIRY)
    assert denial in found["text"] and INQUIRY in model.calls("WatchChanges")[-1].prompt

    model.script("FetchDecision", {"fetch": False})
    user.ask("Who denied the inquiry?", watch["thread_id"])
    assert any("Contradicted (" in call.prompt for call in model.requests)


def test_a_watch_tells_what_its_own_document_says_once_even_in_a_replay(extractive_user, web):
    user = extractive_user
    document = user.post("/v1/documents", json={"title": "Memo", "text": INQUIRY}).json()
    watch = create(user, documents=[document["id"]])

    answer = check(user, watch, as_of="2021-03-01").answer

    assert INQUIRY in answer["changes"][0]["text"]
    assert answer["sources"][0]["document_id"] == document["id"]
    assert kinds(check(user, watch, as_of="2021-03-02")) == []


def test_no_change_waits_longer_than_until_the_next_day(extractive_user, web):
    for n in range(19):
        text = f"The Kestrel Valley flood closed {20 + n} roads near Ward{n} on Monday."
        web.add(Article(QUESTION, text, published="2021-03-01"))
    watch = create(extractive_user)

    days = [check(extractive_user, watch, as_of=day) for day in ("2021-03-01", "2021-03-02")]

    assert [len(kinds(log)) for log in days] == [8, 11]
