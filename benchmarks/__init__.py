"""`make bench`: compares the product with its baselines on loopback. The manual describes the method."""
