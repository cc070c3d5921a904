"""Real parts for the tests to run against, and the one double that stands in for FLUIDOS Node."""
