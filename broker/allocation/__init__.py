"""Makes a contract usable.

The buyer's side is the allocation (`flow`, `delivery`), and the seller's is the handover (`handovers`,
`provisioning`). A contract for one of this broker's own flavors has both.
"""
