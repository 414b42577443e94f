import pytest

from news_agent.api.openai_door.housekeeping import is_housekeeping

TALK = "User: What happened at the port?\nAssistant: It closed. Anything else?\n"


@pytest.mark.parametrize(
    ("prompt", "system"),
    [
        (f"### Task:\nPick three themes.\n<chat_history>\n{TALK}</chat_history>", ""),
        ("### Task:\nYou are an autocompletion system. Continue: what hap", ""),
        (f"Provide a short title for the conversation, in title case.\n\n{TALK * 90}", ""),
        (f"{TALK * 90}\nWrite a concise title for this chat.", ""),
        ("Please generate a four-word title summarizing our conversation.", ""),
        ("Based on the chat history, give this conversation a name.", ""),
        ("Name this conversation.", ""),
        ("Generate a short title for: why did the port close?", ""),
        ("Create a short phrase as a header for the following query: port closure", ""),
        ("Suggest three follow-up questions based on the previous conversation.", ""),
        ("Generate 1-3 tags for the chat history.", ""),
        ("Generate a title for this conversation", ""),
        ("Summarize the following conversation as a title of ten words.", ""),
        ("Generate a very short chat title.", ""),
        (TALK, "You will generate a short title based on the first message a user sends."),
        (TALK, "Summarize the conversation into a title. Answer with the title only."),
        (TALK, "You are a title generator."),
        ("请把上面的对话概括成一个标题", ""),
    ],
)
def test_a_front_ends_own_prompt_is_recognised(prompt, system):
    assert is_housekeeping(prompt, system)


@pytest.mark.parametrize(
    ("prompt", "system"),
    [
        ("Who won the title last night?", ""),
        ("Give me the latest on the title race.", ""),
        ("Create a timeline of the title race from this conversation and the news.", ""),
        ("Write a headline and a title for today's top story about the port.", ""),
        ("Give me the title of the book mentioned in the conversation between the leaders.", ""),
        ("What was said in the conversation about the title fight?", ""),
        ("Any follow-up on the chat app leak?", ""),
        ("Provide news on electronic tags for offenders.", ""),
        ("Write a short title for the biggest story of the week: use today's news.", ""),
        ("### Task: find out why the port closed", ""),
        ("中美对话的最新新闻标题是什么？", ""),
        (
            "Why did the port close?",
            "Be brief. Give every reply a title that fits the conversation.",
        ),
        (
            "Why did the port close?",
            "Answer, then suggest follow-up questions for the conversation.",
        ),
    ],
)
def test_a_question_about_the_news_is_not_mistaken_for_one(prompt, system):
    assert not is_housekeeping(prompt, system)
