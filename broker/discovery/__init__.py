"""A question put to all peers. It answers with a ranked list, explains its misses, and holds nothing."""
