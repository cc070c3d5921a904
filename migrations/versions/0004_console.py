"""Add what the console keeps."""

import sqlalchemy as sa

revision = "0004"
down_revision = "0003"

PLAIN_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    pass
