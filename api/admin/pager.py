"""Provides previous and next links on top of forward-only cursors."""

from api.admin.visit import Visit
from broker.db.paging import PageRequest

PAGE_SIZE = 25
_MAX_CURSORS = 10


class Pager:
    """Keeps the cursors of the last few pages in the URL, so that going back is as cheap as going forward."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._cursors = list(filter(None, visit.query.get("after", "").split(".")))
        number = visit.query.get("page", "")
        is_number = number.isascii() and number.isdigit() and len(number) < 10
        self.number = max(int(number) if is_number else 0, len(self._cursors) + 1) if self._cursors else 1

    @property
    def page_request(self) -> PageRequest:
        return PageRequest(PAGE_SIZE, self._cursors[-1] if self._cursors else None)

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
        return self._url(self._cursors[:-1], -1) if len(self._cursors) > 1 else None

    def next(self, cursor: str) -> str:
        return self._url([*self._cursors, cursor][-_MAX_CURSORS:], +1)

    def _url(self, cursors: list[str], step: int) -> str:
        return self._visit.current_url(page=self.number + step, after=".".join(cursors))
