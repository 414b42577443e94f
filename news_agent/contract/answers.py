"""An answer and its parts, as clients see them."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field, JsonValue

from news_agent.contract.open_values import Open

Credibility = Literal["high", "medium", "unverified"]
Read = Literal["full", "partial", "snippet"]
Verdict = Literal["supported", "unsupported", "unsure"]
ClaimKind = Literal["fact", "analysis", "caveat", "background"]
ChangeKind = Literal["new", "updated", "contradicted", "corrected"]
Outcome = Literal["answered", "partial", "nothing_found"]
Mode = Literal["model", "extractive"]
ExportFormat = Literal[
    "md", "html", "json", "txt", "pdf", "docx", "pptx", "xlsx", "csv", "png", "jpg"
]


class Reprint(BaseModel, frozen=True):
    """The same report at another address."""

    publisher: str
    url: str


class Source(BaseModel, frozen=True):
    id: int = Field(description="Cited as `[id]`. Counts up through the thread, never reused.")
    url: str | None = Field(description="Null for a user's document or a private tool's result.")
    title: str
    publisher: str
    published: AwareDatetime | None = Field(description="First publication; null when unknown.")
    credibility: Open[Credibility] = Field(description="Rates the publisher, not the story.")
    read: Open[Read]
    unread_because: str | None = Field(
        None, description="Why only the headline or a snippet was had; otherwise null."
    )
    story: str = Field(description="The same for copies of one report.")
    copies: tuple[Reprint, ...] = Field((), description="Where else this report was found.")
    origin: str = Field(description="The provider or tool that gave it.")
    retrieved_at: AwareDatetime
    document_id: str | None = Field(None, description="Set for one of the user's own documents.")


class Evidence(BaseModel, frozen=True):
    source: int
    quote: str = Field(description="Verbatim from the source.")
    against: bool = Field(False, description="The quote says otherwise than the claim.")
    page: int | None = Field(None, description="Where the quote starts in an uploaded PDF, from 1.")


class Correction(BaseModel, frozen=True):
    """A sentence to put in place of a wrong one. It has itself passed the check."""

    text: str
    sources: list[int]
    evidence: list[Evidence]


class Override(BaseModel, frozen=True):
    """A person's ruling on a claim, beside the machine's."""

    user: str | None = Field(description="Null once that user has been erased.")
    at: AwareDatetime
    note: str | None = Field(description="Null once that user has been erased.")
    was: Open[Verdict] = Field(description="The machine's verdict, which `reason` explains.")


class Claim(BaseModel, frozen=True):
    id: int
    text: str = Field(description="The sentence, without its citations and its mark.")
    sources: list[int]
    verdict: Open[Verdict]
    evidence: list[Evidence]
    independent_sources: int = Field(description="Distinct stories that back the sentence.")
    reason: str
    checked_by: str
    kind: Open[ClaimKind] = Field(
        "fact",
        description="`analysis` is the writer's inference, judgement or advice, `caveat` says what "
        "the sources leave open, and `background` is general knowledge with no source.",
    )
    quoted: bool = Field(False, description="A verbatim extract, which needed no check.")
    review: Override | None = Field(None, description="Set when `checked_by` is `reviewer`.")
    start: int | None = Field(None, description="In an answer: the first code point in `text`.")
    end: int | None = Field(None, description="In an answer: one past the last code point.")
    overtaken: bool = Field(False, description="In a check: it held once, and later news differs.")
    correction: Correction | None = Field(None, description="In a check, for a wrong claim.")
    earlier_verdict: Open[Verdict] | None = Field(
        None, description="In a recheck: the verdict in the answer that was checked again."
    )

    @property
    def is_checked(self) -> bool:
        """Whether it counts in a tally of checks, as extracts and background do not."""
        if self.review:
            return True
        return not self.quoted and (self.kind != "background" or self.verdict == "unsupported")

    @property
    def is_flagged(self) -> bool:
        """Whether a check doubts or refutes it."""
        return self.is_checked and self.verdict != "supported"


class StepUsage(BaseModel, frozen=True):
    step: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None = Field(None, description="Null unless the model's price is configured.")


class Usage(BaseModel, frozen=True):
    input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0
    cost: float | None = None
    searches: int = Field(0, description="Searches sent to the tools server, cached ones included.")
    steps: list[StepUsage] = []


class Change(BaseModel, frozen=True):
    """What a watch found to be different."""

    kind: Open[ChangeKind] = Field(
        description="`corrected`: the page has changed or withdrawn a sentence that was reported."
    )
    text: str
    sources: list[int]
    verdict: Open[Verdict]
    previous: str | None = Field(None, description="What the watch had reported before.")
    topic: str | None = Field(None, description="In a digest, the topic that it is filed under.")
    date: str | None = Field(None, description="Of the event where known, else of its report.")


class TimelineEntry(BaseModel, frozen=True):
    date: str = Field(
        description="Of the event: `2024-03-05`, or `2024-03` or `2024` if no more is known."
    )
    text: str
    sources: list[int]
    verdict: Open[Verdict] = Field(description="The weakest verdict among its sentences.")
    kind: Open[ChangeKind] | None = Field(None, description="How a watch reported it.")
    topic: str | None = Field(None, description="In the story of a digest, its topic.")
    superseded_by: str | None = Field(
        None, description="The later entry that updated, contradicted or corrected this one."
    )


class File(BaseModel, frozen=True):
    format: str = Field(description="An export format. More may be added.")
    name: str
    path: str = Field(description="Download it with GET, as the same user.")


class Answer(BaseModel, frozen=True):
    text: str = Field(description="Markdown: the body with its marks, then the source list.")
    body_end: int = Field(description="Where the source list starts in `text`, in code points.")
    sources: list[Source] = []
    claims: list[Claim] = []
    suggestions: list[str] = []
    outcome: Open[Outcome] = "answered"
    mode: Open[Mode]
    usage: Usage = Usage()
    left_out: int = Field(0, description="Unsupported sentences that strict checking removed.")
    language: str = Field("en", description="The language of the answer's headings and notes.")
    data: JsonValue = Field(None, description="With `output_schema`: the answer as data.")
    title: str | None = Field(None, description="Of a brief or a digest, or as an edit set it.")
    timeline: list[TimelineEntry] | None = Field(None, description="Oldest first.")
    changes: list[Change] | None = None
    more_changes: int = Field(0, description="Found, and kept for the watch's next report.")
    quiet_topics: list[str] | None = Field(None, description="A digest's topics with no news.")
    files: list[File] | None = None
    version: int | None = Field(
        None, description="1 for a brief, then one more per revision or batch of edits."
    )
    revision_note: str | None = Field(None, description="What this version changed.")
    cached_at: AwareDatetime | None = Field(None, description="When a reused brief was written.")

    @property
    def body(self) -> str:
        return self.text[: self.body_end].rstrip()

    @property
    def is_only_files(self) -> bool:
        """Whether it hands over files of earlier answers, and says nothing of its own."""
        return self.files is not None and not (self.sources or self.claims)
