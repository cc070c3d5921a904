"""Lets the many brokers of one test process share their compiled SQL, which was a third of a broker's start.

SQLAlchemy keeps it for each engine, and a real process has only one.
"""

from sqlalchemy import Engine, event


class _ByDialectName(dict):
    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


def share():
    cache = _ByDialectName()
    event.listen(
        Engine, "engine_connect", lambda connection: connection.execution_options(compiled_cache=cache)
    )
