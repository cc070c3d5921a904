"""The seller's side of the REAR protocol, under /api/v2."""
