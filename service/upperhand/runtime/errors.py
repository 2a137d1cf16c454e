"""Why the service cannot run."""


class CannotStart(Exception):
    """One line that names the cause and the remedy."""
