"""Opens and configures connections to PostgreSQL."""

from typing import Any

from sqlalchemy import Dialect, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from broker.db.watchdog import Watchdog


def open_engine(url: str, **options: Any) -> tuple[AsyncEngine, Watchdog]:
    session = {
        "application_name": "broker",
        "synchronous_commit": "on",
        "default_transaction_isolation": "read committed",
        # A frozen process must not keep its pools locked for ever.
        "idle_in_transaction_session_timeout": "30s",
    }
    # asyncpg reads the URL itself, so libpq's options such as sslmode work.
    dsn = f"postgresql://{url.partition('://')[2]}"
    arguments = {
        "dsn": dsn,
        "timeout": 5,
        "command_timeout": 120,
        "server_settings": session,
        "statement_cache_size": 500,
    }
    engine = create_async_engine("postgresql+asyncpg://", connect_args=arguments, **options)
    watchdog = Watchdog(engine, dsn)

    @event.listens_for(engine.sync_engine, "do_connect")
    def connect(dialect: Dialect, _: object, positional: list[Any], named: dict[str, Any]) -> object:
        """Raise every failure to connect as a ConnectionError, which counts as an outage."""
        try:
            with watchdog.connecting():
                return dialect.connect(*positional, **named)
        except (ValueError, OverflowError):  # their text may quote a part of the password
            raise ConnectionError("the URL is malformed (percent-encode any of :/@? in a password)") from None
        except dialect.loaded_dbapi.Error as error:
            raise ConnectionError(str(error)) from None

    return engine, watchdog
