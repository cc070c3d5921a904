"""A reservation's calls to its seller, which go through a transactional outbox.

`outbox` runs the loop, `calls` makes each call and chooses the command in `outcomes` that records its answer,
and `contract_sync` learns of what sellers have done to our contracts.
"""
