"""Flavors as a buyer knows them: this broker's own, and its peers' as last advertised.

A candidate has no "reserved" flag and knows of no reservation. What is free comes from the ledger.
"""
