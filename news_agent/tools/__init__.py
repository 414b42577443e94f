"""The one way to a tool: MCP connections, deadlines, and results as sources."""

from news_agent.tools.connection import ServerHealth
from news_agent.tools.results import ProviderFailure, SearchResult
from news_agent.tools.toolbox import ExtraTool, Toolbox

__all__ = ["ExtraTool", "ProviderFailure", "SearchResult", "ServerHealth", "Toolbox"]
