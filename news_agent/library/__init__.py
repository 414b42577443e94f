"""The doors for Python programs that run the service in their own process."""
