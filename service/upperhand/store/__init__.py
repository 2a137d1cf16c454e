"""The only code that talks to Redis. Scripts in lua/ keep the books; they decide nothing."""
