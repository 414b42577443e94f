"""The store for any number of replicas."""
