"""A solver runs a discovery, a reservation and an allocation unattended, as far as its three switches ask.

`service` is the entry point. `steps` makes the calls that take one solver forward, `transitions` decides what
their outcomes mean, and `updates` commits that. `queue` decides which solver claims next, and `jobs` drives
all of it. A solver refers to no candidate: its reservation names its discovery, and takes the best listed.

No process owns a solver. The id of each thing that a solver creates is fixed beforehand, so every step is
idempotent: any process can repeat it, and all arrive at the same discovery, reservation and allocation.
"""
