"""What the edit graph checkpoints."""

from news_agent.checking import CheckedText
from news_agent.contract.review import Edit
from news_agent.workflows.steps.engine import RunState
from news_agent.workflows.steps.plugins import Additions


class EditState(RunState):
    text: CheckedText = CheckedText()
    title: str | None = None
    heading_added: bool = False
    """The title was put above a text that had none, and stays there only if it is a claim."""
    language: str = "en"
    origins: list[int] = []
    """For each claim of `text` in turn, the id that it had in the earlier version, or 0."""
    stale: list[int] = []
    """The claims of `text` that must be checked again."""
    overrides: dict[int, Edit] = {}
    """By the claims of `text`."""
    additions: Additions = Additions()
    note: str = ""
    """What the edits did, in words."""
