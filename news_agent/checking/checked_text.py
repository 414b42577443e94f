"""Markdown together with the verdicts on its sentences."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from news_agent.checking import rules
from news_agent.checking.cases import Case, Finding, record
from news_agent.checking.passages import Passage, SourceText
from news_agent.contract.answers import Claim
from news_agent.retrieval.documents import Document
from news_agent.text.citations import cite, cited_ids
from news_agent.text.markdown import escape_markdown


class CheckedText(BaseModel, frozen=True):
    body: str = ""
    claims: list[Claim] = []
    """With their `start` and `end` in `body`."""
    left_out: list[Claim] = []
    """What strict checking removed."""

    @property
    def cited(self) -> list[int]:
        return cited_ids(self.body)

    @classmethod
    def join(cls, *parts: "CheckedText | str") -> "CheckedText":
        """Concatenate, moving the claims' offsets and numbering them afresh."""
        body = ""
        claims: list[Claim] = []
        left_out: list[Claim] = []
        for part in parts:
            checked = cls(body=part) if isinstance(part, str) else part
            for claim in checked.claims:
                start, end = (len(body) + (at or 0) for at in (claim.start, claim.end))
                place = {"id": len(claims) + 1, "start": start, "end": end}
                claims.append(claim.model_copy(update=place))
            body += checked.body
            left_out += checked.left_out
        return cls(body=body, claims=claims, left_out=left_out)

    @classmethod
    def of_extracts(
        cls,
        extracts: Iterable[tuple[int, str]],
        documents: Sequence[Document],
        *,
        template: str = "- {}\n",
    ) -> "CheckedText":
        """Quote extracts, each a source's id and its own words."""
        sources = [SourceText(document) for document in documents]
        before, _, after = template.partition("{}")
        parts: list[CheckedText | str] = []
        for source_id, quote in extracts:
            if text := escape_markdown(quote):
                passages = [Passage(quote, source_id, 0)]
                finding = Finding("supported", "A verbatim extract.", passages, rules.NAME)
                claim = record(text, Case(quote, [source_id], []), finding, sources)
                claim = claim.model_copy(update={"start": 1, "end": 1 + len(text), "quoted": True})
                parts += [before, cls(body=f"“{text}” {cite([source_id])}", claims=[claim]), after]
        return cls.join(*parts)
