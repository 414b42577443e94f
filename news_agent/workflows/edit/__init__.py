"""Make the next version of an answer from a person's edits."""
