"""The graphs that a run goes through, and the steps that they share."""
