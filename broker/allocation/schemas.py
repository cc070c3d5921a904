"""The request for an allocation."""

from broker.base.schema import Model, Text


class AllocationRequest(Model):
    contract: Text
    """contract is the id of an Active contract that this broker has bought. It cannot be changed."""
