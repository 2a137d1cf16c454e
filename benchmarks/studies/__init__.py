"""The studies behind the figures in docs/live-ucb.md and docs/verdict.md.

Run one from the repository's root: python -m benchmarks.studies.NAME [--runs N] [--seed S].
Each prints Markdown tables.
"""
