"""Orders of events that are hard to provoke in a live run."""

from datetime import UTC, datetime

import pytest

from news_agent.api.openai_door.reply import Reply
from news_agent.contract.answers import Answer, Claim, Source
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import AnswerEvent, DoneEvent, ResetEvent, TokenEvent

LIST = "\n\nSources\n\n[1] https://one.example/\n[2] https://two.example/"


def source(number, url):
    return Source(
        id=number,
        url=url,
        title=f"Report {number}",
        publisher="Harbour Times",
        published=None,
        credibility="medium",
        read="full",
        story=str(number),
        origin="tavily",
        retrieved_at=datetime.now(UTC),
    )


def finish(reply, *draft, body, flagged=None):
    claims = [
        Claim(
            id=1,
            text=flagged,
            sources=[1],
            verdict="unsupported",
            evidence=[],
            independent_sources=0,
            reason="No source says so.",
            checked_by="rules",
            start=body.index(flagged),
            end=body.index(flagged) + len(flagged),
        )
        for flagged in filter(None, [flagged])
    ]
    sources = [source(1, "https://one.example/"), source(2, "https://two.example/")]
    answer = Answer(
        text=body + LIST, body_end=len(body), sources=sources, claims=claims, mode="model"
    )
    events = [TokenEvent(text=part) if isinstance(part, str) else part for part in draft]
    events += [AnswerEvent(answer=answer), DoneEvent(status="succeeded")]
    return "".join(reply.add(event) for event in events)


def cited(reply):
    spans = [each.url_citation for each in reply.annotations()]
    return [(span.start_index, reply.content[span.start_index : span.end_index]) for span in spans]


def test_a_takeover_is_explained_and_only_the_second_draft_is_annotated():
    reply = Reply(live=True)
    draft = ["The port [2]", ResetEvent(reason="takeover"), "The port closed [1]."]
    text = finish(reply, *draft, body="The port closed [1].")
    before, after = text.split("Disregard the text above")
    assert "The port [2]" in before
    assert after.endswith("\n\nThe port closed [1]." + LIST)
    assert cited(reply) == [(text.index("[1]"), "[1]"), (text.rindex("[2]"), "[2]")]


def test_a_takeover_before_any_text_goes_unmentioned():
    draft = [ResetEvent(reason="takeover"), "It closed [1]."]
    assert finish(Reply(live=True), *draft, body="It closed [1].") == "It closed [1]." + LIST


def test_text_that_the_draft_lacks_is_sent_although_checking_changed_the_citations():
    text = finish(Reply(live=True), "It closed. ", body="It closed [2].\n\nThe reply was cut off.")
    assert text == "It closed. \n\nThe reply was cut off." + LIST


def test_a_flagged_sentence_is_listed_between_the_draft_and_the_sources():
    body = "Nine sank [1]. [unsupported] It closed [2]."
    text = finish(Reply(live=True), "Nine sank [1]. It closed [2].", body=body, flagged="Nine sank")
    draft, notes = text.removesuffix(LIST).split("\n\n", 1)
    assert draft == "Nine sank [1]. It closed [2]."
    assert notes.endswith("- [unsupported] “Nine sank” No source says so.")


def test_an_unstreamed_reply_is_exactly_the_final_text():
    body = "Nine sank [1]. [unsupported]"
    draft = ["Ten", ResetEvent(reason="rewrite"), "Nine sank [1]."]
    assert finish(Reply(live=False), *draft, body=body, flagged="Nine sank") == body + LIST


def test_a_cancelled_run_is_an_error_and_not_a_short_answer():
    with pytest.raises(NewsAgentError, match="cancelled"):
        Reply(live=True).add(DoneEvent(status="cancelled"))
