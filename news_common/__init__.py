"""What the agent and the tools server both need. It imports neither."""
