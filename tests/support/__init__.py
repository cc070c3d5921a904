"""Helpers that run real brokers, databases and clusters for the tests. Only FLUIDOS Node is faked."""
