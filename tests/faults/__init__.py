"""A seeded fault run in the manner of Jepsen.

Clients run a random `workload` against a `federation` of brokers, while the `nemesis` kills processes and
disturbs the network, which is a `proxy`. Everything is recorded in a `history`. Once the brokers have
settled, the `checker` compares that history with a `snapshot` of each database. `run` is the entry point.
"""
