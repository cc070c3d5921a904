"""Flavors as a buyer knows them: this broker's own, and its peers' as last advertised.

A candidate has no "reserved" flag and does not refer to any reservation. What is free comes from the ledger.

`queries` searches the database and calls no peer. `refresh` updates the cache from the peers, and `service`
has what an admin can do.
"""
