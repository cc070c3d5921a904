"""The seller's side: holds and purchases for remote buyers, from the same pools as local users' claims."""
