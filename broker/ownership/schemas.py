"""The request to transfer a contract."""

from broker.base.schema import Model, Text


class TransferRequest(Model):
    owner: Text
    """owner is the new owner: the name of a user's or an admin's token, `admin`, or `namespace:NAME`."""
