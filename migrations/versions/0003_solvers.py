"""Add solvers."""

import sqlalchemy as sa

revision = "0003"
down_revision = "0002"

PLAIN_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    pass
