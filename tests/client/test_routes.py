import pytest

from news_agent import AnswerEvent, DoneEvent, NewsAgentError, RunEvent
from tests.client.gateway import Gateway, bad_gateway, cut_after, forward, lose_the_reply
from tests.client.story import FACT, QUESTION
from tests.support.model import Gate, Reply


def code_of(call, *arguments, **options):
    with pytest.raises(NewsAgentError) as caught:
        call(*arguments, **options)
    return caught.value.code


def test_an_answer_is_streamed_kept_rated_and_exported(client, model):
    events = list(client.stream(QUESTION, metadata={"desk": "trade"}))
    assert isinstance(events[0], RunEvent)
    assert events[-1] == DoneEvent(status="succeeded")
    (answer,) = (event.answer for event in events if isinstance(event, AnswerEvent))
    assert FACT in answer.text

    run = client.get_run(events[0].run_id)
    assert (run.answer, run.metadata) == (answer, {"desk": "trade"})
    assert list(client.follow(run.id, after=3)) == events[3:]
    assert client.feedback(run.id, "up", "Clear.").feedback.comment == "Clear."
    download = client.export_run(run.id, "html", theme="dark")
    assert download.name.endswith(".html")
    assert download.media_type.startswith("text/html")
    assert FACT.encode() in download.content

    model.script("FetchDecision", {"task": "export", "fetch": False, "files": [{"format": "csv"}]})
    (file,) = client.ask("As a CSV, please", thread_id=run.thread_id).answer.files
    assert FACT.encode() in client.download(file).content


def test_threads_with_any_id_are_listed_read_and_erased(connect, agent, user):
    client = connect(agent.url, user_id=f"Zoë 港 {user.name}")
    ids = ["a/b?c#d", "..", "港 %41"]
    for thread_id in ids:
        client.ask("Hello", thread_id=thread_id)
        assert client.get_thread(thread_id).messages[0].content == "Hello"
    first = client.list_threads(limit=2)
    rest = client.list_threads(cursor=first.next)
    assert [thread.id for thread in first.items + rest.items] == ids[::-1]
    assert [run.thread_id for run in client.list_runs(thread_id="..").items] == [".."]
    assert b"Hello" in client.export_thread(ids[0], "txt").content

    client.delete_thread("..")
    assert code_of(client.get_thread, "..") == "not_found"
    client.delete_user()
    assert client.list_threads().items == []


def test_a_brief_is_approved_steered_and_revised(client, model):
    brief = client.ask(QUESTION, kind="brief")
    assert (brief.status, bool(brief.plan)) == ("waiting", True)
    gate = Gate()
    model.script("tools", Reply(gate=gate))
    client.approve(brief.id, [QUESTION])
    assert gate.reached.wait(60)
    assert client.steer(brief.id, "Focus on the repairs.").status == "running"
    gate.release()
    assert client.wait(brief.id).plan == [QUESTION]
    assert client.wait(client.revise(brief.id, "Make it shorter.").id).answer.version == 2


def test_a_cancelled_run_is_retried(client, model):
    model.script("writer", Reply(chunks=["The port ", Gate()]))
    run = client.start(QUESTION)
    assert client.cancel(run.id).status == "cancelled"
    model.reset()
    again = client.wait(client.retry(run.id).id)
    assert (again.status, again.retry_of) == ("succeeded", run.id)


def test_sentences_are_checked_as_a_list_or_as_a_text(client):
    sources = [{"text": "The port authority said that 14 ships were waiting."}]
    sentences = [sources[0]["text"], "The port authority said that 90 ships were waiting."]
    for claims in (sentences, " ".join(sentences)):
        verdicts = [claim.verdict for claim in client.check(claims, sources)]
        assert verdicts == ["supported", "unsupported"]


def test_refusals_and_failed_runs_raise_their_code(client, web):
    assert code_of(client.ask, "lone \ud800") == "invalid_request"
    assert code_of(client.wait, "no-such-run") == "not_found"
    web.fail_searches()
    assert code_of(client.ask, QUESTION) == "search_unavailable"


def test_a_run_behind_a_failing_gateway_starts_once_and_loses_no_event(
    connect, client, agent, user
):
    script = [lose_the_reply, bad_gateway(), forward, cut_after(400), bad_gateway(503)]
    with Gateway(*script, cut_after(900), service=agent.url) as gateway:
        events = list(connect(gateway.url, user_id=user.name).stream(QUESTION))
    assert len(gateway.seen) == 7
    (run,) = client.list_runs().items
    assert events == list(client.follow(run.id))
