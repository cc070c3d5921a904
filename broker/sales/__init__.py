"""The seller's side of REAR: holds and purchases for remote buyers, from the same pools as local claims."""
