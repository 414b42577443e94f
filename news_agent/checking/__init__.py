"""From the writer to the user: filter, split into sentences, check, and mark or leave out."""

from news_agent.checking.checked_text import CheckedText
from news_agent.checking.checker import Checker, RunChecker
from news_agent.checking.draft import Draft

__all__ = ["CheckedText", "Checker", "Draft", "RunChecker"]
