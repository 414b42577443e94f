"""Orders of events that are hard to provoke in a live run."""

from datetime import UTC, datetime

import pytest

from news_agent.api.openai_door.message import GrowingMessage
from news_agent.contract.answers import Answer, Claim, Source
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import AnswerEvent, DoneEvent, ResetEvent, SourceEvent, TokenEvent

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


def finish(message, *draft, body, flagged=None, **fields):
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
        ).model_copy(update=fields)
        for flagged in filter(None, [flagged])
    ]
    sources = [source(1, "https://one.example/"), source(2, None)]
    answer = Answer(
        text=body + LIST, body_end=len(body), sources=sources, claims=claims, mode="model"
    )
    events = [SourceEvent(source=each) for each in sources]
    events += [TokenEvent(text=part) if isinstance(part, str) else part for part in draft]
    events += [AnswerEvent(answer=answer), DoneEvent(status="succeeded")]
    return "".join(message.add(event) for event in events)


def cited(message):
    spans = message.citations()
    return [
        (span.start_index, message.content[span.start_index : span.end_index]) for span in spans
    ]


def test_a_takeover_is_explained_and_only_the_second_draft_is_annotated():
    message = GrowingMessage(live=True)
    draft = ["The port [2] is", ResetEvent(reason="takeover"), "The port closed [1]."]
    text = finish(message, *draft, body="The port closed [1].")
    before, after = text.split("Disregard the text above")
    assert "The port [1] is" in before
    assert after.endswith("\n\nThe port closed [1]." + LIST)
    assert cited(message) == [(text.index("[1]."), "[1]"), (text.rindex("[2]"), "[2]")]


def test_split_citations_are_renumbered_and_a_source_with_no_address_keeps_its_place():
    message = GrowingMessage(live=True)
    draft = ["Shut [", "2", "]", "[2]. See [1]", "(x). Open [1]"]
    text = finish(message, *draft, body="".join(draft))
    assert text.startswith("Shut [1][1]. See [1](x). Open [2]\n\nSources")
    private = "urn:news-agent:source:1"
    assert [each.url for each in message.citations()] == [private, "https://one.example/", private]


def test_a_takeover_before_any_text_goes_unmentioned():
    draft = [ResetEvent(reason="takeover"), "It closed [1]."]
    assert (
        finish(GrowingMessage(live=True), *draft, body="It closed [1].") == "It closed [1]." + LIST
    )


def test_text_that_the_draft_lacks_is_sent_although_checking_changed_the_citations():
    text = finish(
        GrowingMessage(live=True), "It closed. ", body="It closed [1].\n\nThe message was cut off."
    )
    assert text == "It closed. \n\nThe message was cut off." + LIST


def test_a_flagged_sentence_is_listed_between_the_draft_and_the_sources():
    body = "Nine sank [1]. [unsupported] It closed [2]."
    text = finish(
        GrowingMessage(live=True), "Nine sank [1]. It closed [2].", body=body, flagged="Nine sank"
    )
    draft, notes = text.removesuffix(LIST).split("\n\n", 1)
    assert draft == "Nine sank [1]. It closed [2]."
    assert notes.endswith("- [unsupported] “Nine sank” No source says so.")


def test_analysis_that_was_streamed_unmarked_is_named_after_the_draft():
    body, kind = "Reroute. [analysis] It closed [1].", {"kind": "analysis", "verdict": "supported"}
    draft = "Reroute. It closed [1]."
    text = finish(GrowingMessage(live=True), draft, body=body, flagged="Reroute.", **kind)
    assert text.startswith(f"{draft}\n\n**The writer's own inference")
    assert text.endswith("- [analysis] “Reroute.”" + LIST)


def test_an_unstreamed_reply_is_exactly_the_final_text():
    body = "Nine sank [1]. [unsupported]"
    draft = ["Ten", ResetEvent(reason="rewrite"), "Nine sank [1]."]
    assert finish(GrowingMessage(live=False), *draft, body=body, flagged="Nine sank") == body + LIST


def test_a_cancelled_run_is_an_error_and_not_a_short_answer():
    with pytest.raises(NewsAgentError, match="cancelled"):
        GrowingMessage(live=True).add(DoneEvent(status="cancelled"))
