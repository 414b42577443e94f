"""What clients see: requests, events, answers, records and errors."""
