"""The seller's side of REAR under /api/v2."""

from api.rear import flavors, handover, trade

ROUTERS = [trade.router, flavors.router, handover.router]
