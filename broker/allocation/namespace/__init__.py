"""The handover of a contract as a namespace in the seller's cluster."""
