"""Real servers for the tests and benchmarks to run against."""
