"""The service's own routes, one file per resource."""
