"""Words, sentences, dates and figures. Pure functions, with each list of words once."""
