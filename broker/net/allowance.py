"""Bounds what many transfers hold in memory together, where each alone is within its own limit."""

SMALL_BYTES = 2**16
"""A transfer up to this size is not counted, so ordinary work goes on whatever the large ones do."""


class Allowance:
    """Once it is used up, only those with more than an equal share are turned away.

    So a few endless transfers end each other, and cannot shut out an honest one of a modest size.
    """

    def __init__(self, total: int) -> None:
        self._total, self._used = total, 0
        self._held: dict[object, int] = {}

    def admits(self, holder: object, size: int) -> bool:
        """Note that `holder` has grown to `size` bytes. Whatever the answer, it must `leave` in the end."""
        if size <= SMALL_BYTES:
            return True
        self._used += size - self._held.get(holder, 0)
        self._held[holder] = size
        return self._used <= self._total or size * len(self._held) <= self._total

    def leave(self, holder: object) -> None:
        self._used -= self._held.pop(holder, 0)
