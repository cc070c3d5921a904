"""Counts what a broker sends to its database, by either of its two ways there."""

import contextlib
from unittest.mock import patch

from sqlalchemy import event

from broker.db.driver import Driver


@contextlib.contextmanager
def statements(ctx, only=""):
    """Yield the list of the statements that start with `only`. It fills as they are sent."""
    seen, engine = [], ctx.db.engine.sync_engine

    def note(sql):
        seen.extend([sql] if sql.startswith(only) else [])

    def noting(method):
        def call(driver, sql, *values):
            if driver.dialect is engine.dialect:
                note(sql)
            return method(driver, sql, *values)

        return call

    def listener(_connection, _cursor, sql, *_):
        note(sql)

    event.listen(engine, "before_cursor_execute", listener)
    with patch.multiple(Driver, run=noting(Driver.run), run_many=noting(Driver.run_many)):
        yield seen
    event.remove(engine, "before_cursor_execute", listener)
