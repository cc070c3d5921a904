"""Paging in both directions over cursors that only lead forward."""

from api.admin.visit import Visit
from broker.db.paging import PageRequest

PAGE_SIZE = 25
_REMEMBERED = 10


class Pager:
    """The address keeps the cursors of the last few pages, so going back costs no more than going on."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._trail = list(filter(None, visit.query.get("after", "").split(".")))
        number = visit.query.get("page", "")
        is_number = number.isascii() and number.isdigit() and len(number) < 10
        self.number = max(int(number) if is_number else 0, len(self._trail) + 1) if self._trail else 1

    @property
    def window(self) -> PageRequest:
        return PageRequest(PAGE_SIZE, self._trail[-1] if self._trail else None)

    @property
    def skipped(self) -> int:
        return (self.number - 1) * PAGE_SIZE

    @property
    def first(self) -> str:
        return self._visit.current_url(after=None, page=None)

    @property
    def previous(self) -> str | None:
        if self.number == 2:
            return self.first
        return self._address(self._trail[:-1], -1) if len(self._trail) > 1 else None

    def following(self, cursor: str) -> str:
        return self._address([*self._trail, cursor][-_REMEMBERED:], +1)

    def _address(self, trail: list[str], step: int) -> str:
        return self._visit.current_url(page=self.number + step, after=".".join(trail))
