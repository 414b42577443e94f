"""An MCP server that searches the news and reads pages. It stands alone, without the agent."""
