"""Runs a discovery, a reservation and an allocation unattended, as far as three switches say.

`model` has the phases and `flow` is what users call. `steps` takes one solver forward, `line` decides whose
turn it is to claim, and `sweep` sets both going. A solver knows of no candidate: its reservation names its
discovery, and takes the best of that list.

No process owns a solver. The id of each thing that it makes is fixed before the thing is made, so any
process can repeat any step, and all of them arrive at the same discovery, reservation and allocation.
"""
