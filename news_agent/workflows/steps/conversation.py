"""What a turn remembers of its thread: a running summary and the latest exchanges."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from news_agent.contract.records import Run, Turn
from news_agent.contract.requests import Message
from news_agent.retrieval.documents import Document
from news_agent.retrieval.fences import escape_for_prompt
from news_agent.text.citations import CITATION, without_citations
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.filters import refusal_of
from news_agent.workflows.steps.story import Story
from news_common.text import one_line

MOST_TURNS = 10
SUMMARY_CHARS = 1200
_FOLD_ABOVE = 6
_QUESTION_CHARS = 1000
_CONTEXT_CHARS = 6000
_ANSWER_CHARS = 1000
_LAST_ANSWER_CHARS = 12_000
_LAST_ANSWER_CHARS_FOR_ROUTING = 2000
_MOST_SOURCES = 40
_STORY_ENTRIES = 60
_SOURCE_LIST = re.compile(r"\n\*\*[^\n*]{1,40}\*\*\n+- \[\d+\] ")


class Memory(BaseModel, frozen=True):
    summary: str = ""
    through: int = 0
    """The number of the last turn that the summary covers."""


@dataclass(frozen=True)
class Conversation:
    summary: str
    turns: Sequence[Turn]
    """Oldest first. Those that came with the request have the number 0."""
    story: Story | None = None
    """What the thread's watch has reported, if it has a watch."""

    @classmethod
    async def load(cls, deps: Deps, memory: Memory) -> "Conversation":
        stored = await deps.job.thread.turns(after=memory.through, limit=MOST_TURNS)
        turns = [*_as_turns(deps.request.history), *stored]
        if any(map(_of_unknown_origin, turns)) and (
            deps.settings.mcp_servers or any(t.private for t in turns) or await deps.uploads()
        ):
            turns = [replace(t, private=True) if _of_unknown_origin(t) else t for t in turns]
        watched = await deps.job.thread.watch_memory()
        story = None if watched is None else Story.of(watched)
        return cls(fold(memory.summary, turns[:-MOST_TURNS]), turns[-MOST_TURNS:], story)

    @property
    def needs_folding(self) -> bool:
        """True when so many turns are stored that the older ones should join the summary."""
        return sum(bool(turn.number) for turn in self.turns) > _FOLD_ABOVE

    @property
    def last_sourced(self) -> Turn | None:
        """The newest answer of this thread that has sources."""
        return next((turn for turn in reversed(self.turns) if turn.source_ids), None)

    @property
    def is_private(self) -> bool:
        """True if something in it drew on a private source."""
        return any(turn.private for turn in self.turns) or bool(
            self.story and self.story.is_private
        )

    async def brief(self, deps: Deps) -> Run | None:
        """The thread's latest, however long ago its turn was folded into the summary."""
        has_past = any(turn.number for turn in self.turns)
        return await deps.job.thread.latest_brief() if has_past else None

    async def documents(self, deps: Deps, *, last_answer: bool = False) -> list[Document]:
        cited = [turn.source_ids for turn in reversed(self.turns) if turn.source_ids]
        if not (last_answer and cited) and (brief := await self.brief(deps)) and brief.answer:
            cited.insert(1, [source.id for source in brief.answer.sources])
        ids = dict.fromkeys(n for group in (cited[:1] if last_answer else cited) for n in group)
        kept = await deps.job.thread.documents(list(ids)[:_MOST_SOURCES])
        if self.story and not last_answer:
            # Retention may have removed the runs that reported them.
            held = {document.source.id for document in kept}
            quoted = self.story.documents()[:_STORY_ENTRIES]
            kept += [document for document in quoted if document.source.id not in held]
        window = deps.window()
        return [document for document in kept if not refusal_of(deps.request, document, window)]

    def for_prompt(self, *, private: bool) -> str:
        """Set out the conversation: for the writer if `private`, else for planning searches.

        Only the writer gets the answers that drew on something private, and the last one whole.
        """
        last_chars = _LAST_ANSWER_CHARS if private else _LAST_ANSWER_CHARS_FOR_ROUTING
        lines = [f"Earlier: {escape_for_prompt(self.summary)}"] if self.summary else []
        if self.story and self.story.told and (private or not self.story.is_private):
            told = self.story.text("en", latest=_STORY_ENTRIES if private else 10).body
            lines.append(f"The story so far, as this thread's watch told it:\n{_escaped(told)}")
        contexts = sum(map(_is_context, self.turns))
        for turn in self.turns:
            if _is_context(turn):
                lines.append(
                    f"User: {escape_for_prompt(_ending(turn.query, _CONTEXT_CHARS // contexts))}"
                )
                continue
            lines.append(f"User: {escape_for_prompt(one_line(turn.query, _QUESTION_CHARS))}")
            if private or not turn.private:
                room = last_chars if turn is self.turns[-1] else _ANSWER_CHARS
                ended = "" if turn.status == "succeeded" else f" ({turn.status})"
                lines.append(f"Assistant{ended}: {_as_said(turn, room)}")
        return "<conversation>\n" + "\n".join(lines) + "\n</conversation>\n\n" if lines else ""


def fold(summary: str, turns: Sequence[Turn]) -> str:
    """Extend a summary without a model: the oldest lines give way."""
    lines = summary.splitlines() + [
        f"{one_line(turn.query, 100)} → "
        + ("" if turn.private else one_line(without_citations(turn.text[:240]), 120))
        for turn in turns[-SUMMARY_CHARS // 10 :]
    ]
    while len(lines) > 1 and sum(len(line) + 1 for line in lines) > SUMMARY_CHARS:
        # Keep the opening, which tends to say who is asking and what for.
        del lines[1 if len(lines) > 2 else 0]
    return "\n".join(lines)


def both_ends(text: str, chars: int) -> str:
    """Cut the middle of a long message: what it asks for stands at its start or its end."""
    return text if len(text) <= chars else f"{text[: chars // 2]}\n…\n{text[-chars // 2 :]}"


def _is_context(turn: Turn) -> bool:
    """A caller's message that nobody answered, such as `conversation_context`."""
    return not turn.number and not turn.text


def _ending(text: str, chars: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= chars else "…" + line[1 - chars :]


def _of_unknown_origin(turn: Turn) -> bool:
    """Only a run that succeeded here has recorded whether it drew on a private tool."""
    return bool(turn.text) and not (turn.number and turn.status == "succeeded")


def _as_said(turn: Turn, chars: int) -> str:
    """Escape an answer for a prompt, and keep its lines and its citations."""
    # The numbers in a caller's history are not this thread's.
    text = turn.text if turn.number else without_citations(turn.text)
    text = text if len(text) <= chars else text[:chars].rpartition(" ")[0] + " …"
    return _escaped(text)


def _escaped(text: str) -> str:
    pieces = enumerate(CITATION.split(text))
    return "".join(f"[{piece}]" if at % 2 else escape_for_prompt(piece) for at, piece in pieces)


def _as_turns(history: Sequence[Message]) -> list[Turn]:
    pairs: list[tuple[str, str]] = []
    for message in history:
        if message.role == "user":
            pairs.append((message.content, ""))
        else:
            asked = pairs.pop()[0] if pairs and not pairs[-1][1] else ""
            pairs.append((asked, _SOURCE_LIST.split(message.content, 1)[0]))
    return [Turn(0, "", "chat", "succeeded", query, text, ()) for query, text in pairs]
