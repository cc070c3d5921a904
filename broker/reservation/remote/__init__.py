"""A reservation's calls to its seller, sent through an outbox."""
