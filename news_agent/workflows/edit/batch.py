"""Read a batch of edits against the answer that it changes, and refuse what cannot be done."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from news_agent.checking.citation_filter import CitationFilter
from news_agent.checking.segments import plain_text
from news_agent.contract.answers import Answer
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.contract.review import Edit
from news_agent.retrieval.documents import Document
from news_agent.text.citations import cited_ids
from news_agent.text.markdown import INVISIBLE, escape_markdown
from news_agent.text.marks import without_marks
from news_agent.text.sentences import split_sentences
from news_agent.text.urls import find_urls


@dataclass
class Batch:
    """The edits by what they do. Claims and sources go by their ids in the edited version."""

    rewritten: dict[int, str] = field(default_factory=dict)
    removed: set[int] = field(default_factory=set)
    overridden: dict[int, Edit] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)
    title: str | None = None

    @classmethod
    def of(cls, edits: Sequence[Edit], answer: Answer) -> Self:
        batch = cls(dropped={edit.drop_source for edit in edits if edit.drop_source is not None})
        for place, edit in enumerate(edits):
            try:
                batch._add(edit, answer)
            except ValueError as error:
                message = f"edits.{place}: {error}."
                raise NewsAgentError(ErrorCode.INVALID_REQUEST, message) from None
        return batch

    @property
    def sentence_count(self) -> int:
        """How many new sentences it brings."""
        return sum(len(split_sentences(text)) for text in self.rewritten.values())

    def _add(self, edit: Edit, answer: Answer) -> None:
        if edit.title is not None:
            if self.title is not None:
                raise ValueError("the title is set twice")
            self.title = INVISIBLE.sub("", " ".join(edit.title.split()))
            if not escape_markdown(self.title):
                raise ValueError("the title has no words")
        elif edit.claim is not None:
            self._add_to_claim(edit.claim, edit, answer)
        elif all(source.id != edit.drop_source for source in answer.sources):
            raise ValueError(f"this version has no source {edit.drop_source}")

    def _add_to_claim(self, number: int, edit: Edit, answer: Answer) -> None:
        if all(claim.id != number for claim in answer.claims):
            raise ValueError(f"this version has no claim {number}")
        # A sentence may be rewritten and given a verdict at once, and nothing else goes together.
        if (
            number in self.removed
            or (number in self.rewritten and not edit.verdict)
            or (number in self.overridden and not edit.text)
        ):
            raise ValueError(f"an earlier edit of this batch has changed claim {number}")
        if edit.text:
            self.rewritten[number] = self._sentence(edit.text, answer)
        elif edit.remove:
            self.removed.add(number)
        else:
            self.overridden[number] = edit

    def _sentence(self, given: str, answer: Answer) -> str:
        """Put new text on one line, and hold it to the rules that a writer's text is held to."""
        text = without_marks(INVISIBLE.sub("", " ".join(given.split()))).strip()
        sources = [source for source in answer.sources if source.id not in self.dropped]
        if unknown := set(cited_ids(text)) - {source.id for source in sources}:
            raise ValueError(f"[{min(unknown)}] is not among the sources of the new version")
        documents = [Document(source=source, text="") for source in sources]
        allowed = CitationFilter(documents, find_urls(answer.body)).feed(text, last=True).strip()
        if _letters(allowed) != _letters(text):
            raise ValueError("the text may hold no HTML, no image, and no address but a source's")
        if not any(map(str.isalnum, plain_text(allowed))):
            raise ValueError("the text has no words; to take a sentence out, use `remove`")
        return allowed


def _letters(text: str) -> list[str]:
    return [char for char in text if char.isalpha()]
