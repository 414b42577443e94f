"""Answer "make that a deck" with the path of the file."""

from news_agent.checking import CheckedText
from news_agent.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.exports import download, export_wish
from news_agent.exports.formats import FORMATS
from news_agent.graph.context import RunContext
from news_agent.graph.conversation import Conversation, Memory
from news_agent.graph.state import Decision, Reply


async def export_reply(ctx: RunContext, decision: Decision) -> Reply:
    wish = export_wish(ctx.request.query) or export_wish(decision.question)
    assert wish is not None
    conversation = await Conversation.load(ctx, Memory())
    runs = [await ctx.job.thread.run(turn.run_id) for turn in conversation.turns if turn.run_id]
    if (brief := await conversation.brief(ctx)) and brief not in runs:
        runs.insert(0, brief)
    try:
        file = download([run for run in runs if run], wish)
    except NewsAgentError as error:
        if error.code != ErrorCode.WRONG_STATE:
            raise
        text = CheckedText.join(error.message)
        return Reply(mode="extractive", checked=text, outcome="nothing_found", files=[])
    lines = [f"{FORMATS[file.format].label}, `{file.name}`: `{file.path}`"]
    if wish.note:
        ctx.warn(WarningCode.FORMAT_SUBSTITUTED, wish.note)
        lines.insert(0, wish.note)
    return Reply(mode="extractive", checked=CheckedText.join("\n\n".join(lines)), files=[file])
