"""One turn of a conversation: a file for each node, with its prompt."""
