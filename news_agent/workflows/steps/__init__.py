"""What the workflows share: gather, write and finish."""
