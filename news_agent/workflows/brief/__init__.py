"""The research graph. It gathers, writes and checks with the conversation graph's own steps."""
