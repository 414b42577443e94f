"""Pure functions over source text: no I/O, no model."""
