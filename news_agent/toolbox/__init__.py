"""The one way to a tool: MCP connections, deadlines, and results as sources."""

from news_agent.toolbox.connection import ServerHealth
from news_agent.toolbox.results import ProviderFailure, SearchResult
from news_agent.toolbox.toolbox import ExtraTool, Toolbox

__all__ = ["ExtraTool", "ProviderFailure", "SearchResult", "ServerHealth", "Toolbox"]
