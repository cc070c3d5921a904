"""Add solvers."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

PLAIN_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "solvers",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("owner", PLAIN_TEXT, nullable=False),
        sa.Column("origin", PLAIN_TEXT, nullable=True),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.Column("sealed_configuration", PLAIN_TEXT, nullable=True),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("reason", PLAIN_TEXT, nullable=False),
        sa.Column("message", PLAIN_TEXT, nullable=False),
        sa.Column("discovery", PLAIN_TEXT, nullable=True),
        sa.Column("claim", PLAIN_TEXT, nullable=False),
        sa.Column("reservation", PLAIN_TEXT, nullable=True),
        sa.Column("reservation_phase", PLAIN_TEXT, nullable=True),
        sa.Column("contract", PLAIN_TEXT, nullable=True),
        sa.Column("allocation", PLAIN_TEXT, nullable=True),
        sa.Column("allocation_phase", PLAIN_TEXT, nullable=True),
        sa.Column("queued_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("wait_until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("refusals", sa.BigInteger(), nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("solvers_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("solvers", schema=None) as batch_op:
        batch_op.create_index("solvers_by_age", ["created_at", "id"], unique=False)
        batch_op.create_index(
            "solvers_by_end",
            ["ended_at"],
            unique=False,
            postgresql_where=sa.text("ended_at IS NOT NULL"),
            sqlite_where=sa.text("ended_at IS NOT NULL"),
        )
        batch_op.create_index(
            "solvers_by_origin",
            ["origin"],
            unique=False,
            postgresql_where=sa.text("origin IS NOT NULL"),
            sqlite_where=sa.text("origin IS NOT NULL"),
        )
        batch_op.create_index("solvers_by_owner", ["owner", "created_at", "id"], unique=False)
        batch_op.create_index("solvers_by_phase", ["phase", "queued_at"], unique=False)
