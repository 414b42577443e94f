"""Articles that are held here: the operator's files, and the index that searches them."""
