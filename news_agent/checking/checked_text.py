"""Markdown together with the verdicts on its sentences."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from news_agent.checking.cases import Dossier, Finding
from news_agent.checking.rules import Passage
from news_agent.checking.statements import plain_text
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
        """Each extract is a source's id and its own words, so it is supported."""
        dossier = Dossier(documents)
        before, _, after = template.partition("{}")
        parts: list[CheckedText | str] = []
        for source_id, quote in extracts:
            if text := escape_markdown(quote):
                case = dossier.open_case(plain_text(text), cited=[source_id])
                passages = [Passage(quote, source_id, 0)]
                finding = Finding("supported", "A verbatim extract.", passages, "rules")
                claim = dossier.claim(text, case, finding)
                claim = claim.model_copy(update={"start": 1, "end": 1 + len(text)})
                parts += [before, cls(body=f"“{text}” {cite([source_id])}", claims=[claim]), after]
        return cls.join(*parts)
