"""Upperhand: a self-hosted bandit service for live A/B decisions."""
