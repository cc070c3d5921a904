"""Shares compiled SQL between the brokers of one test process, which saves a third of a broker's startup.

SQLAlchemy caches it per engine. That suits production, where a process has one engine, but tests
create hundreds.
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
