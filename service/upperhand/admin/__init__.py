"""Everything but serving: changing experiments, reading them, and keeping them tidy."""
