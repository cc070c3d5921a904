"""The seller's side of a handover: taking requests and reporting their status."""
