"""The public contract: what may be sent, what comes back, and what is refused."""
