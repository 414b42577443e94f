"""The OpenAI-compatible doors: Chat Completions and Responses, each request as one run."""
