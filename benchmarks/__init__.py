"""`make bench`: the product beside its baselines, on loopback. docs/performance.md has the method."""
