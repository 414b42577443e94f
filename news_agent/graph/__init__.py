"""The conversation graph, and the steps that briefs and watches share with it."""
