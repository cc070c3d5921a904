"""Whether the database was restored from a backup, and has not been reconciled since.

Such a database lacks what happened after the backup, so nothing may be decided from it: the ledger takes no
command, background work pauses, and only peers' tokens and the first admin's are accepted. A process learns
the state when it opens the database, and again with every poll for background work.
"""

import logging
from dataclasses import dataclass

from broker.base.errors import Restored

log = logging.getLogger(__name__)

MESSAGE = (
    "This broker was restored from a backup. It buys, sells and ends nothing until its admin runs "
    "`broker db reconcile`."
)


@dataclass
class RestoreState:
    is_pending: bool = False

    def update(self, is_pending: bool) -> None:
        if is_pending and not self.is_pending:
            log.warning(MESSAGE)
        self.is_pending = is_pending

    def require_reconciled(self) -> None:
        if self.is_pending:
            raise Restored(MESSAGE)
