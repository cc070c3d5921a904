"""The buyer's atomic claim on a candidate, from the hold to the end of its contract.

`model` has the state machine and `claim` the claim. `flow` is what users call, `seller` settles with a
peer what has been decided here, and `sweep` acts on deadlines.
"""
