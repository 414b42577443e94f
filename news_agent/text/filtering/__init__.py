"""Stages that rewrite streamed Markdown, whatever the size of its chunks."""
