"""Drafts a migration from the difference between the models and the migrations so far.

Run it as `make migration NAME="what changes"`, then read the draft and finish it by hand. The draft is made
on SQLite, where a batch operation that recreates a table also runs the `ON DELETE CASCADE` of the tables that
refer to it. `versions/migration_0002/rebuild.py` shows how to rebuild a table without losing those rows.
"""

import sys
import tempfile
from typing import Any, Literal

from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import Enum, create_engine

import api.app  # noqa: F401  (imports every model)
from broker.db import Base, migrate, types


def render_type(kind: str, item: Any, _: object) -> str | Literal[False]:
    """Write a column's type without naming anything in `broker`. `script.py.mako` defines the constants."""
    if kind != "type":
        return False
    match item:
        case types.AmountsJson():
            return "AMOUNTS"
        case types.Document():
            return "sa.Text()"
        case Enum():
            return f"sa.String({item.length})"
    shared = {"PLAIN_TEXT": types.PLAIN_TEXT, "TIMESTAMP": types.TIMESTAMP, "DECIMAL": types.DECIMAL}
    return next((name for name, type in shared.items() if item is type), False)


with (
    tempfile.TemporaryDirectory() as folder,
    create_engine(f"sqlite:///{folder}/draft.db").begin() as connection,
):
    config = migrate.configuration(connection)
    command.upgrade(config, "head")
    config.attributes["autogenerate_options"] = {
        "target_metadata": Base.metadata,
        "render_as_batch": True,
        "render_item": render_type,
    }
    number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
    command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
