"""Answer "make that a deck" with the path of each file."""

from news_agent.checking import CheckedText
from news_agent.contract.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.exports import download, export_wishes
from news_agent.exports.formats import FORMATS
from news_agent.workflows.chat.state import Decision, Reply
from news_agent.workflows.steps.conversation import Conversation, Memory
from news_agent.workflows.steps.deps import Deps


async def export_reply(deps: Deps, decision: Decision) -> Reply:
    wishes = export_wishes(deps.request.query) or export_wishes(decision.question)
    conversation = await Conversation.load(deps, Memory())
    runs = [await deps.job.thread.run(turn.run_id) for turn in conversation.turns if turn.run_id]
    if (brief := await conversation.brief(deps)) and brief not in runs:
        runs.insert(0, brief)
    try:
        granted = [download([run for run in runs if run], wish) for wish in wishes]
    except NewsAgentError as error:
        if error.code != ErrorCode.WRONG_STATE:
            raise
        text = CheckedText.join(error.message)
        return Reply(mode="extractive", checked=text, outcome="nothing_found", files=[])
    lines = list(dict.fromkeys(wish.note for wish in wishes if wish.note))
    for note in lines:
        deps.stream.warn(WarningCode.FORMAT_SUBSTITUTED, note)
    if not brief and any(wish.subject == "brief" for wish in wishes):
        lines.append("This conversation has no brief, so this is its latest answer.")
    # "The brief" and "the answer" may be the same run.
    files = list({file.path: file for file in granted}.values())
    labels: dict[str, str] = {wish.format: FORMATS[wish.format].label for wish in wishes}
    lines += [f"{labels[file.format]}, `{file.name}`: `{file.path}`" for file in files]
    return Reply(mode="extractive", checked=CheckedText.join("\n\n".join(lines)), files=files)
