"""Asking for a brief in plain words."""

import pytest

from news_agent.no_model.brief_requests import brief_topic
from tests.support.stories import STRIKE_QUESTION, strike


@pytest.mark.parametrize(
    ("message", "topic"),
    [
        ("make a brief on this", ""),
        ("Thanks! Could you turn that into a full brief?", ""),
        ("I'd like a brief on this story, please", ""),
        ("write a brief about the port strike", "the port strike"),
        ("Prepare me a detailed report on this week's floods.", "this week's floods"),
        ("any news on the amicus brief?", None),
        ("Who will write a brief on the case?", None),
        ("give me a brief summary of the strike", None),
        ("give me a report on the strike", None),
        ("brief me on the strike", None),
        ("make the brief shorter", None),
        ("make it brief", None),
        ("make a brief of this as a PDF", None),
    ],
)
def test_a_request_for_a_brief_is_told_from_a_message_with_the_word(message, topic):
    assert brief_topic(message) == topic


def test_a_chat_message_that_asks_for_a_brief_gets_one_on_the_last_question(extractive_user, web):
    web.add(strike())
    extractive_user.ask(STRIKE_QUESTION)
    text = extractive_user.ask("make a brief on this").answer["text"]
    assert text.startswith(f"# {STRIKE_QUESTION}")
    # The brief has quoted all of the only article, so the story has nothing more to give.
    more = extractive_user.ask("tell me more").answer
    assert more["text"] == "The closest passages are in an earlier answer."
