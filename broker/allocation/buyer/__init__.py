"""The buyer's side of a handover: fetching, verifying and refreshing credentials."""
