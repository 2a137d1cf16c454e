"""The Python client for Upperhand."""
