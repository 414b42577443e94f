"""Check a draft, or an earlier answer, against the news."""
