"""A seeded fault run in the manner of Jepsen. docs/reliability.md describes it."""
