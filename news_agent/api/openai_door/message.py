"""A run's events as one message that can only grow: what was sent cannot be taken back."""

import json
import re

from pydantic import BaseModel

from news_agent.contract.answers import Answer, Source
from news_agent.contract.errors import ErrorCode, NewsAgentError, WarningCode
from news_agent.contract.events import (
    AnswerEvent,
    DoneEvent,
    ErrorEvent,
    Event,
    ResetEvent,
    SourceEvent,
    TokenEvent,
    WarningEvent,
)
from news_agent.contract.records import RunWarning
from news_agent.text.citations import CITATION
from news_agent.text.marks import ANY_MARK, mark, marks_of
from news_agent.text.numbering import Numbering
from news_agent.text.phrases import phrase

_RESTARTS = {
    "takeover": "The server was interrupted, and another took over.",
    "rewrite": "The draft is being rewritten.",
}
# What follows decides whether this is a citation, and of which source.
_OPEN_CITATION = re.compile(r"(?:\[[0-9]{0,9}\]?)?\Z")
# Checking adds citations and marks to the draft; the group is every other visible character.
_WORDING = re.compile("|".join([r"\[\d{1,9}\]", ANY_MARK.pattern, r"(\S)"]))


class UrlCitation(BaseModel, frozen=True):
    url: str
    title: str
    start_index: int
    end_index: int


class GrowingMessage:
    """Builds the assistant's message, with its sources numbered from 1 by first citation.

    With `live`, the draft is passed on as it is written; otherwise only the final text is.
    With `as_data`, the message is the answer's `data` as JSON, or else a refusal.
    """

    def __init__(self, *, live: bool, as_data: bool = False) -> None:
        self.content = ""
        self.refusal: str | None = None
        self.warnings: list[RunWarning] = []
        self.is_cut_off = False
        self._live = live and not as_data
        self._as_data = as_data
        self._held = ""
        self._draft_start = 0
        self._announced: list[Source] = []
        self._numbering = Numbering()
        self._answer: Answer | None = None

    @property
    def answer(self) -> Answer:
        """The final answer, with the numbers that this message uses."""
        if self._answer is None:
            raise NewsAgentError(ErrorCode.WRONG_STATE, "The run was cancelled.")
        return self._answer

    def add(self, event: Event) -> str:
        """Return the text that the event adds. Raise the error of a run that did not succeed."""
        text = ""
        match event:
            case SourceEvent():
                self._announced.append(event.source)
                self._numbering.expect([event.source])
            case TokenEvent() if self._live:
                text = self._release(self._held + event.text)
            case ResetEvent():
                return self._restart(event)
            case WarningEvent():
                self._warn(RunWarning(code=event.code, message=event.message))
            case AnswerEvent():
                text, self._held = self._numbering.renumber_text(self._held), ""
                self._answer = self._numbering.renumber_answer(event.answer)
            case ErrorEvent():
                raise NewsAgentError(event.code, event.message)
            case DoneEvent() if self._as_data:
                text = self._data()
            case DoneEvent():
                text = _ending(self.content[self._draft_start :], self.answer)
        self.content += text
        return text

    def citations(self) -> list[UrlCitation]:
        """List each source once, in order, and then each further citation in the body.

        Front ends show `[n]` as the n-th that they received, so no source may be left out.
        """
        list_start = len(self.content) - (len(self.answer.text) - self.answer.body_end)
        first: dict[int, tuple[int, int]] = {}
        further = []
        for found in () if self._as_data else CITATION.finditer(self.content, self._draft_start):
            if (number := int(found[1])) not in first:
                first[number] = found.span()
            elif found.start() < list_start:
                further.append((number, found.span()))
        sources, whole = self._numbering.sources, (self._draft_start, len(self.content))
        return [
            UrlCitation(
                url=sources[number].url or f"urn:news-agent:source:{number}",
                title=sources[number].title,
                start_index=start,
                end_index=end,
            )
            for number, (start, end) in [*((n, first.get(n, whole)) for n in sources), *further]
            if number in sources
        ]

    def _release(self, draft: str) -> str:
        self._held = _OPEN_CITATION.findall(draft)[0]
        return self._numbering.renumber_text(draft.removesuffix(self._held))

    def _warn(self, warning: RunWarning) -> None:
        # Data is whole even if its text was cut off, and the SDKs parse none that claims to be.
        self.is_cut_off |= warning.code == WarningCode.ANSWER_CUT_OFF and not self._as_data
        if warning not in self.warnings:
            self.warnings.append(warning)

    def _restart(self, event: ResetEvent) -> str:
        self.is_cut_off, self._held = False, ""
        self._numbering = Numbering()
        self._numbering.expect(self._announced)
        if len(self.content) == self._draft_start:
            return ""
        cause = _RESTARTS.get(event.reason, _RESTARTS["rewrite"])
        notice = f"\n\n---\n\n*{cause} Disregard the text above: the answer starts again.*\n\n"
        self.content += notice
        self._draft_start = len(self.content)
        return notice

    def _data(self) -> str:
        if self.answer.data is not None:
            return json.dumps(self.answer.data, ensure_ascii=False)
        causes = [each.message for each in self.warnings if each.code == WarningCode.DATA_INVALID]
        self.refusal = "\n\n".join([*causes, self.answer.text])
        return ""


def _ending(draft: str, answer: Answer) -> str:
    """Return what the draft lacks: the rest of the text, and the verdicts on what it said."""
    sent = _sent_until(draft, answer)
    language, drafted = answer.language, [c for c in answer.claims if (c.start or 0) < sent]
    flagged = [
        f"- {mark(marks_of(claim)[-1], language)} “{claim.text}” {claim.reason}"
        for claim in drafted
        if claim.is_flagged
    ]
    analysis = [
        f"- {mark('analysis', language)} “{claim.text}”"
        for claim in drafted
        if claim.kind == "analysis" and not answer.text.startswith(draft)
    ]
    notes = "".join(
        f"\n\n**{phrase(heading, language)}**\n\n" + "\n".join(lines)
        for heading, lines in (("flagged", flagged), ("analysis_legend", analysis))
        if lines
    )
    if answer.cached_at:
        notes += f"\n\n*{phrase('cached', answer.language, time=answer.cached_at)}*"
    body_end = max(sent, len(answer.body))
    return answer.text[sent:body_end] + notes + answer.text[body_end:]


def _sent_until(draft: str, answer: Answer) -> int:
    """Return how much of the final text the draft stands for."""
    if answer.text.startswith(draft):
        return len(draft)
    drafted = "".join(_WORDING.findall(draft))
    final = [match for match in _WORDING.finditer(answer.body) if match[1]]
    if len(drafted) < len(final) and "".join(m[1] for m in final).startswith(drafted):
        return len(answer.body[: final[len(drafted)].start()].rstrip())
    return len(answer.body)
