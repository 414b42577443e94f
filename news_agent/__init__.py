"""News Agent: streamed, cited and checked answers about the news."""
