"""How long a turn takes and what it costs. Run `python -m benchmarks.speed --help`."""
