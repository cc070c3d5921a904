"""Add allocations and service blueprints."""

import sqlalchemy as sa

revision = "0002"
down_revision = "0001"

PLAIN_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    pass
