"""One file per node, each with its prompt."""
