"""Answer "make that a deck" with the path of each file."""

from collections.abc import Sequence

from news_agent.checking import CheckedText
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.files import FileRequest
from news_agent.exports import download
from news_agent.exports.formats import FORMATS
from news_agent.workflows.chat.state import Writing
from news_agent.workflows.steps.conversation import Conversation, Memory
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.finish import linked, warn_of_substitutions


async def hand_over_files(deps: Deps, wanted: Sequence[FileRequest]) -> Writing:
    conversation = await Conversation.load(deps, Memory())
    runs = [await deps.job.thread.run(turn.run_id) for turn in conversation.turns if turn.run_id]
    if (brief := await conversation.brief(deps)) and brief not in runs:
        runs.insert(0, brief)
    try:
        granted = [(one, linked(deps, download(list(filter(None, runs)), one))) for one in wanted]
    except NewsAgentError as error:
        if error.code != ErrorCode.WRONG_STATE:
            raise
        text = CheckedText.join(error.message)
        return Writing(mode="extractive", checked=text, outcome="nothing_found", files=[])
    lines = warn_of_substitutions(deps, wanted)
    if not brief and any(one.content == "brief" for one in wanted):
        lines.append("This conversation has no brief, so this is its latest answer.")
    # "The brief" and "the answer" may be the same run.
    labels = {file: FORMATS[one.format].label for one, file in granted}
    lines += [f"{label}, `{file.name}`: `{file.path}`" for file, label in labels.items()]
    text = CheckedText.join("\n\n".join(lines))
    return Writing(mode="extractive", checked=text, files=list(labels))
