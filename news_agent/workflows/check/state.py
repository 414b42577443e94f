"""What the checking graph checkpoints."""

from pydantic import BaseModel

from news_agent.contract.answers import Claim, Verdict
from news_agent.retrieval.documents import Document
from news_agent.workflows.steps.engine import RunState
from news_agent.workflows.steps.plugins import Additions


class Statement(BaseModel, frozen=True):
    """A sentence to check. The `before` and `markdown` of each in turn make up the text."""

    before: str
    markdown: str
    plain: str
    """What is tested, as plain text."""
    heading: str = ""
    previous: str = ""
    is_claim: bool = False
    """It gets a verdict whatever a model thinks of it."""
    is_title: bool = False
    """It is the `#` heading that opens the text."""
    earlier_verdict: Verdict | None = None
    earlier_quotes: list[tuple[str, str]] = []
    """The address and the words of each quote that backed it in an earlier answer."""


class TextToCheck(BaseModel, frozen=True):
    """A draft or an earlier answer, cut into sentences."""

    sentences: list[Statement] = []
    after: str = ""
    urls: list[str] = []
    """The pages that an earlier answer cited."""
    kept_ids: list[int] = []
    """Its sources that a private tool gave, and that cannot be read again."""
    public_question: str | None = None
    """Set if the text drew on something private, so that only this may be searched for."""

    @property
    def title(self) -> str | None:
        return next((one.plain for one in self.sentences[:1] if one.is_title), None)


class CheckState(RunState):
    text: TextToCheck = TextToCheck()
    language: str = "en"
    queries: list[str] = []
    first_round: int = 0
    """How many searches may be made before any verdict."""
    searches: int = 0
    """How many were."""
    wordings: dict[int, list[str]] = {}
    """For each sentence that may be a claim, by its index, the queries that are meant for it."""
    found: list[Document] = []
    incomplete: bool = False
    """A search failed, or a cited page could not be read again."""
    withdrawn: list[int] = []
    """The sentences whose earlier quote is no longer on its page."""
    source_ids: dict[int, list[int]] = {}
    """For each sentence, the evidence that it is tested against."""
    claims: dict[int, Claim] = {}
    additions: Additions = Additions()
