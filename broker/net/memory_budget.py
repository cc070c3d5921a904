"""Limits the memory that concurrent transfers buffer in total. Each has its own size limit too."""

SMALL_BYTES = 2**16
"""A transfer up to this size is not counted, so large transfers never block ordinary requests."""


class MemoryBudget:
    """Once the budget is spent, it rejects only the transfers that hold more than an equal share.

    A few endless transfers are therefore cut off, and cannot starve a transfer of a modest size.
    """

    def __init__(self, total: int) -> None:
        self._total, self._used = total, 0
        self._sizes: dict[object, int] = {}

    def try_grow(self, transfer: object, size: int) -> bool:
        """Record that `transfer` has `size` bytes, and return whether it may go on. Always `release` it."""
        if size <= SMALL_BYTES:
            return True
        self._used += size - self._sizes.get(transfer, 0)
        self._sizes[transfer] = size
        return self._used <= self._total or size * len(self._sizes) <= self._total

    def release(self, transfer: object) -> None:
        self._used -= self._sizes.pop(transfer, 0)
