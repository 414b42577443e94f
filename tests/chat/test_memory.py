"""What a thread remembers, and who can see it."""

import sqlite3
import subprocess
from contextlib import ExitStack, closing

import psycopg
import pytest

from tests.support.model import Reply
from tests.support.postgres import shared_server
from tests.support.processes import clean_env, command
from tests.support.replies import judge
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike, strike_costs


def test_an_elliptical_follow_up_is_searched_as_the_whole_question(extractive_user, web):
    extractive_user.ask("How high is inflation in Germany?")
    extractive_user.ask("And in France?")
    query = web.searches[-1]["query"].lower()
    assert ("inflation" in query, "france" in query, "germany" in query) == (True, True, False)


def test_a_follow_up_cites_the_stored_passages_with_no_search(user, web, model):
    web.add(strike())
    user.ask(STRIKE_QUESTION)
    web.reset()
    model.script("FetchDecision", {"fetch": False})
    model.script("writer", "The union wants a pay rise of 9 percent [1].")
    model.script("SentenceChecks", judge({}))
    answer = user.ask("What does the union want?").answer
    assert [(c["verdict"], c["sources"]) for c in answer["claims"]] == [("supported", [1])]
    assert web.requests == []
    assert STRIKE_QUESTION in model.calls("FetchDecision")[-1].prompt


def test_source_ids_count_up_through_the_thread(extractive_user, web):
    web.add(strike())
    web.add(strike_costs())
    first, second = (
        [event["source"]["id"] for event in extractive_user.ask(STRIKE_QUESTION).of("source")]
        for _ in range(2)
    )
    assert (first, second) == ([1, 2], [3, 4])


def test_users_with_one_thread_id_share_nothing(agent, user, web, model):
    web.add(strike())
    with agent.user(f"{user.name}:a") as one:
        one.ask(f"My code word is marmalade. {STRIKE_QUESTION}", "b")
    model.reset()
    user.ask(STRIKE_QUESTION, "b")
    user.ask(STRIKE_QUESTION, "a:b")
    assert not any("marmalade" in request.prompt for request in model.requests)


def test_history_from_the_caller_reaches_the_prompts(user, model):
    history = [
        {"role": "user", "content": "Tell me about Veldmark."},
        {"role": "assistant", "content": "It flooded [4].\n\n**Sources**\n\n- [4] Valley Post"},
    ]
    user.ask("When?", history=history)
    seen = model.calls("FetchDecision")[0].prompt
    assert "Tell me about Veldmark." in seen
    assert "It flooded" in seen
    assert "[4]" not in seen


def test_the_summary_outlives_the_turns_and_a_restart(start_agent, web, model, tmp_path):
    model.script("FetchDecision", {"fetch": False})
    first = start_agent(NEWS_AGENT_DATA_DIR=tmp_path)
    with first.user("u") as user:
        for text in ["I cover shipping for a pension fund.", *["Go on."] * 14]:
            user.ask(text)
    first.stop()
    with start_agent(NEWS_AGENT_DATA_DIR=tmp_path).user("u") as user:
        user.ask("What do I cover?")
    assert "pension fund" in model.calls("writer")[-1].prompt


def checkpoint_bytes(agent):
    """Of the newest thread."""
    if uri := agent.settings.get("POSTGRES_CHECKPOINTER_URI"):
        newest = "(SELECT thread_id FROM checkpoints ORDER BY checkpoint_id DESC LIMIT 1)"
        query = f"""SELECT convert_to(checkpoint::text, 'UTF8') FROM checkpoints
            WHERE thread_id = {newest}
            UNION ALL SELECT blob FROM checkpoint_blobs WHERE thread_id = {newest}
            UNION ALL SELECT blob FROM checkpoint_writes WHERE thread_id = {newest}"""
        with psycopg.connect(uri) as connection:
            return b"".join(row[0] or b"" for row in connection.execute(query))
    path = agent.data_dir / "news-agent.sqlite"
    query = """SELECT checkpoint FROM checkpoints WHERE thread_id =
        (SELECT thread_id FROM checkpoints ORDER BY checkpoint_id DESC LIMIT 1)"""
    with closing(sqlite3.connect(path)) as connection:
        return b"".join(row[0] for row in connection.execute(query))


@pytest.mark.parametrize("which", ["agent", "extractive_agent"])
def test_a_long_thread_stops_growing_and_keeps_one_turns_passages(which, request, web, model):
    agent = request.getfixturevalue(which)
    web.add(strike(text=strike().text + "\nSeagulls nested undisturbed on every idle crane."))
    sizes = {}
    with agent.user() as user:
        for turn in range(1, 41):
            assert STRIKE_FACT in user.ask(STRIKE_QUESTION).text
            if turn in (20, 40):
                prompt = model.calls("writer")[-1].prompt if which == "agent" else ""
                sizes[turn] = len(checkpoint_bytes(agent)), len(prompt)
    assert sizes[20][0] > 0
    assert all(late <= early * 1.03 for early, late in zip(sizes[20], sizes[40], strict=True))
    if which == "agent":
        assert checkpoint_bytes(agent).count(b"Seagulls") == 1


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_pruning_takes_a_failed_turns_pages_and_leaves_the_summary(
    start_agent, web, model, database
):
    web.add(strike())
    with ExitStack() as stack:
        uri = stack.enter_context(shared_server().database()) if database == "postgres" else ""
        agent = start_agent(POSTGRES_CHECKPOINTER_URI=uri)
        stack.callback(agent.stop)
        user = stack.enter_context(agent.user())
        model.script("FetchDecision", {"fetch": False})
        for text in ["I cover shipping for a pension fund.", *["Go on."] * 11]:
            user.ask(text)
        model.reset()
        model.script("writer", [Reply(status=401, error={"code": "invalid_api_key"}), None])
        failed = user.ask(STRIKE_QUESTION)
        assert b"dockers" in checkpoint_bytes(agent)

        path = agent.data_dir / "news-agent.sqlite"
        with closing(psycopg.connect(uri) if uri else sqlite3.connect(path)) as connection:
            connection.execute(
                "UPDATE runs SET resumable_since = '2020-01-01 00:00:00.000000'"
                " WHERE resumable_since IS NOT NULL"
            )
            connection.commit()
        prune = [command("news-agent"), "prune"]
        subprocess.run(prune, env=clean_env(agent.settings), cwd=agent.data_dir, check=True)
        assert b"dockers" not in checkpoint_bytes(agent)

        retried = user.follow(user.post(f"/v1/runs/{failed.run_id}/retry").json()["id"])
    assert STRIKE_FACT in retried.text
    assert "pension fund" in model.calls("writer")[-1].prompt


def test_a_follow_up_keeps_to_its_own_filters(user, web, model):
    web.add(strike())
    web.add(strike_costs())
    user.ask(STRIKE_QUESTION)
    model.script("FetchDecision", {"fetch": False})
    log = user.ask("Summarise that.", exclude_domains=[web.host("Coast Ledger")])
    assert [event["source"]["publisher"] for event in log.of("source")] == ["Harbour Times"]


def test_a_question_about_a_page_is_answered_from_that_page(extractive_user, web):
    extractive_user.ask(f"Scrape {web.add(strike())}")
    log = extractive_user.ask("How many container ships are waiting, according to that article?")
    assert "14 container ships" in log.text
    assert web.searches == []
    extractive_user.ask("What is the latest on the dock strike?")
    assert web.searches
