"""An earlier answer is checked again against today's pages and news."""

from tests.documents.files import SECRET, upload
from tests.documents.test_using import quoting
from tests.fact_checks.test_drafts import second_look, toll
from tests.support.replies import judge
from tests.support.stories import STRIKE_QUESTION, strike
from tests.support.web import Reply


def recheck(user, log):
    reply = user.post(f"/v1/runs/{log.run_id}/recheck")
    assert reply.status_code == 202, reply.text
    run = reply.json()
    assert (run["kind"], run["recheck_of"], run["thread_id"]) == ("check", log.run_id, "t")
    return user.follow(run["id"])


def test_a_page_that_was_corrected_shows_what_no_longer_holds(extractive_user, web):
    url = web.add(strike())
    first = extractive_user.ask(STRIKE_QUESTION)
    web.route(url, Reply(strike(text=strike().text.replace("1,200", "700")).html()))

    again = recheck(extractive_user, first).answer

    [changed] = [claim for claim in again["claims"] if claim["verdict"] != "supported"]
    assert [c["text"] for c in again["claims"]] == [c["text"] for c in first.answer["claims"]]
    assert (changed["verdict"], changed["earlier_verdict"]) == ("unsupported", "supported")
    assert "no longer has the words" in changed["reason"]
    assert "700" in changed["evidence"][0]["quote"]


def test_later_news_overtakes_an_answer_when_the_chat_asks(user, model, web):
    web.add(toll(12, 6, "Valley Post"))
    model.script("writer", "The Veldmark flood has killed 12 people, rescue officials said [1].")
    model.script("SentenceChecks", judge({"12": {"quotes": ["has killed 12 people"]}}))
    user.ask("How many died in the Veldmark flood?")
    web.add(toll(31, 1, "Hill Courier"))
    model.script("FetchDecision", {"task": "recheck"})
    model.script("SecondLooks", second_look("killed 12", "killed 31"))

    log = user.ask("Does that still hold?")

    [claim] = log.answer["claims"]
    assert (claim["overtaken"], claim["earlier_verdict"]) == (True, "supported")
    assert log.text.startswith(
        "The Veldmark flood has killed 12 people, rescue officials said. [unsupported]\n"
    )


def test_an_answer_that_drew_on_a_document_is_not_searched_for(user, model, web):
    model.script("writer", quoting(SECRET))
    model.script("SentenceChecks", judge())
    first = user.ask(STRIKE_QUESTION, documents=[upload(user)])

    again = recheck(user, recheck(user, first))

    assert [claim["verdict"] for claim in again.answer["claims"]] == ["supported"]
    assert model.calls("DraftPlan") == []
    assert "Zephyrine" not in str(web.searches)


def test_only_its_owner_has_a_finished_answer_checked_again(user, agent, web):
    web.fail_searches()
    url = f"/v1/runs/{user.ask(STRIKE_QUESTION).run_id}/recheck"

    with agent.user() as other:
        assert [user.post(url).status_code, other.post(url).status_code] == [409, 404]
