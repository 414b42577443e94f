"""The story so far as an answer of its own, for its route and its exports."""

from news_agent.checking import CheckedText
from news_agent.contract.answers import Answer
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_agent.workflows.steps.finish import assemble
from news_agent.workflows.steps.story import Story
from news_common.text import one_line


def story_answer(story: Story, subject: str, language: str) -> Answer:
    title = f"{phrase('story_title', language)}: {one_line(subject, 120)}"
    answer = assemble(
        CheckedText.join(f"# {escape_markdown(title)}\n\n", story.text(language)),
        story.documents(),
        mode=story.mode,
        outcome="answered" if story.told else "nothing_found",
        language=language,
        heading="## {}",
    )
    return answer.model_copy(update={"title": title, "timeline": story.timeline()})
