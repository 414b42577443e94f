"""The OpenAI-compatible door: each chat completion is a run in a new thread."""
