"""Records the statements that a broker sends to its database, through SQLAlchemy or the raw driver."""

import contextlib
from unittest.mock import patch

from sqlalchemy import event

from broker.db.prepared import RawConnection


@contextlib.contextmanager
def statements(ctx, only=""):
    """Yield the list of the statements that start with `only`. It fills as they are sent."""
    seen, engine = [], ctx.db.engine.sync_engine

    def record(sql):
        if sql.startswith(only):
            seen.append(sql)

    def recording(method):
        def call(driver, sql, *values):
            if driver.dialect is engine.dialect:
                record(sql)
            return method(driver, sql, *values)

        return call

    def listener(_connection, _cursor, sql, *_):
        record(sql)

    event.listen(engine, "before_cursor_execute", listener)
    with patch.multiple(
        RawConnection, run=recording(RawConnection.run), run_many=recording(RawConnection.run_many)
    ):
        yield seen
    event.remove(engine, "before_cursor_execute", listener)
