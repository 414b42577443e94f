"""The news tools server: search and page reading over MCP."""
