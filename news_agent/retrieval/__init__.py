"""Choose evidence: passages, ranking, date windows and copies of one report."""
