"""HTTP: the Flask app, and the front that gathers serving requests before it."""
