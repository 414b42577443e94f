"""The one user name that the service knows. It imports nothing, so that `--help` stays quick."""

LOCAL_USER = "local"
"""Whoever names no user: the terminal, MCP on stdio, and the Python client."""
