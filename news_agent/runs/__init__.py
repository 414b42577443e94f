"""Start, queue, execute, follow, cancel and recover runs."""

from news_agent.runs.runs import Runs
from news_agent.runs.upkeep import Pruned

__all__ = ["Pruned", "Runs"]
