"""Drafts a migration from the difference between the records and the migrations so far.

Run it as `make migration NAME="what changes"`, then read the draft and finish it by hand.
"""

import sys
import tempfile

from alembic import command
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

import api.app  # noqa: F401  (imports every record)
from broker.db import migrate

with (
    tempfile.TemporaryDirectory() as folder,
    create_engine(f"sqlite:///{folder}/draft.db").begin() as connection,
):
    config = migrate.configuration(connection)
    command.upgrade(config, "head")
    number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
    command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
