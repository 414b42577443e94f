"""A run's events as one message that can only grow: what was sent cannot be taken back."""

import re

from news_agent.api.openai_door.wire import Annotation, FinishReason, UrlCitation
from news_agent.contract.answers import MARKS, Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.contract.events import (
    AnswerEvent,
    DoneEvent,
    ErrorEvent,
    Event,
    ResetEvent,
    TokenEvent,
    WarningEvent,
)

_RESTARTS = {
    "takeover": "The server was interrupted, and another took over.",
    "rewrite": "The draft is being rewritten.",
}
_FLAGGED_HEADING = "**Checking flagged these sentences:**"
_CITATION = re.compile(r"\[(\d{1,9})\]")
# Checking adds citations and marks to the draft; the group is every other visible character.
_WORDING = re.compile("|".join([r"\[\d{1,9}\]", *map(re.escape, MARKS.values()), r"(\S)"]))


class Reply:
    """`live` passes the draft on as it is written; otherwise only the final text is sent."""

    def __init__(self, *, live: bool) -> None:
        self.finish_reason: FinishReason = "stop"
        self._live = live
        self._parts: list[str] = []
        self._draft_start = 0
        self._answer: Answer | None = None

    @property
    def content(self) -> str:
        return "".join(self._parts)

    @property
    def answer(self) -> Answer:
        if self._answer is None:
            raise NewsAgentError(ErrorCode.WRONG_STATE, "The run was cancelled.")
        return self._answer

    def add(self, event: Event) -> str:
        """The text that the event adds. Raises the error of a run that did not succeed."""
        match event:
            case TokenEvent() if self._live:
                return self._append(event.text)
            case ResetEvent():
                return self._restart(event)
            case WarningEvent(code=WarningCode.ANSWER_CUT_OFF):
                self.finish_reason = "length"
            case AnswerEvent():
                self._answer = event.answer
            case ErrorEvent():
                raise NewsAgentError(event.code, event.message)
            case DoneEvent():
                return self._append(_ending(self.content[self._draft_start :], self.answer))
        return ""

    def annotations(self) -> list[Annotation]:
        """One for each citation of a source that has an address."""
        sources = {source.id: source for source in self.answer.sources}
        content = self.content
        list_start = len(content) - (len(self.answer.text) - self.answer.body_end)
        found = []
        cited = set()
        for match in _CITATION.finditer(content, self._draft_start):
            source = sources.get(int(match[1]))
            # A citation that checking added is only in the source list.
            if source and source.url and (match.start() < list_start or source.id not in cited):
                cited.add(source.id)
                citation = UrlCitation(
                    url=source.url,
                    title=source.title,
                    start_index=match.start(),
                    end_index=match.end(),
                )
                found.append(Annotation(url_citation=citation))
        return found

    def _append(self, text: str) -> str:
        self._parts.append(text)
        return text

    def _restart(self, event: ResetEvent) -> str:
        self.finish_reason = "stop"
        if len(self.content) == self._draft_start:
            return ""
        notice = self._append(
            f"\n\n---\n\n*{_RESTARTS[event.reason]} "
            "Disregard the text above: the answer starts again.*\n\n"
        )
        self._draft_start = len(self.content)
        return notice


def _ending(draft: str, answer: Answer) -> str:
    """What the draft lacks: the rest of the text, and the verdicts on what it already said."""
    sent = _sent_until(draft, answer)
    flagged = [
        f"- {MARKS[claim.verdict]} “{claim.text}” {claim.reason}"
        for claim in answer.claims
        if claim.verdict in MARKS and (claim.start or 0) < sent
    ]
    notes = "\n\n" + "\n".join([_FLAGGED_HEADING, "", *flagged]) if flagged else ""
    body_end = max(sent, len(answer.body))
    return answer.text[sent:body_end] + notes + answer.text[body_end:]


def _sent_until(draft: str, answer: Answer) -> int:
    """How much of the final text the draft stands for."""
    if answer.text.startswith(draft):
        return len(draft)
    drafted = "".join(_WORDING.findall(draft))
    final = [match for match in _WORDING.finditer(answer.body) if match[1]]
    if len(drafted) < len(final) and "".join(m[1] for m in final).startswith(drafted):
        return len(answer.body[: final[len(drafted)].start()].rstrip())
    return len(answer.body)
