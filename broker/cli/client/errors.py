"""Errors for a request that got no usable response. Importing this module loads no HTTP library."""

from broker.base.errors import SetupError


class Unreachable(SetupError):
    """No broker responded, and nothing was changed."""


class OutcomeUnknown(SetupError):
    """A write was sent and no response came, so it may have been applied."""
