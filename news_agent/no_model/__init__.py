"""All that stands in for a model when there is none."""
