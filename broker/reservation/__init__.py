"""The buyer's atomic claim on a candidate, from the hold to the end of its contract.

`service` is the entry point. It commits the ledger commands in `commands`, which are made of `claim` (choose
a candidate and take a hold) and `state_machine` (change the phase). If the seller is a peer, `remote` then
calls it. `jobs` acts on deadlines, and `bundles` makes several claims all or none.
"""
