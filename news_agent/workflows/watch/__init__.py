"""One check of a watch, or one digest: search, compare with what is known, and report."""
