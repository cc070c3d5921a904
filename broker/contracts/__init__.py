"""Contracts: what was bought or sold. `reservation` and `sales` change them through `lifecycle`."""
