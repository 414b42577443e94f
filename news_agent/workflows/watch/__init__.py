"""Watches: their records, schedules and memory, and the graph of one check."""
