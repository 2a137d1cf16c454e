"""Running the service: its server, its private Redis and its logs."""
