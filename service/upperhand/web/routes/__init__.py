"""A blueprint per resource."""
