"""The HTTP doors. Each only starts a run and translates its events."""
