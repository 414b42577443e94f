"""Fetch pages politely, and turn them into Markdown."""
