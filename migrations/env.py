"""Runs the migrations on the connection that `broker.db.migrate` provides, inside its transaction.

A migration imports nothing from `broker`, because it must keep doing the same thing after the code has
changed. A long one keeps its helper modules in a package of its own, such as `versions/migration_0002`.
"""

import site
from pathlib import Path

from alembic import context

site.addsitedir(str(Path(__file__).with_name("versions")))  # so that `upgrade()` can import its package
context.configure(
    connection=context.config.attributes["connection"],
    **context.config.attributes.get("autogenerate_options", {}),
)
context.run_migrations()
