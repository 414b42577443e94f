"""Check a sentence against its sources by rules alone."""

from news_agent.checking.rules.reading import Passage, Reading
from news_agent.checking.rules.ruling import Ruling, backing_passage, judge

__all__ = ["Passage", "Reading", "Ruling", "backing_passage", "judge"]
