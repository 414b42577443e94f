"""Metrics, spans and the request log. Any layer may import it."""
