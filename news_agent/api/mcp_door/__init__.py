"""The agent as an MCP server, over HTTP and stdio."""

from news_agent.api.mcp_door.stdio import serve_stdio

__all__ = ["serve_stdio"]
