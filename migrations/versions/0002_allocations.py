"""Add allocations, handovers and service blueprints."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

PLAIN_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "blueprints",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("flavor", PLAIN_TEXT, nullable=False),
        sa.Column("sealed_templates", PLAIN_TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("blueprints_pk")),
        sqlite_autoincrement=False,
    )
    op.create_table(
        "handovers",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("owner", PLAIN_TEXT, nullable=False),
        sa.Column("message", PLAIN_TEXT, nullable=False),
        sa.Column("workload", sa.Text(), nullable=True),
        sa.Column("endpoints", sa.Text(), nullable=False),
        sa.Column("sealed_credentials", PLAIN_TEXT, nullable=True),
        sa.Column("sealed_kubeconfig", PLAIN_TEXT, nullable=True),
        sa.Column("token_expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ends_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("busy_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("cause", PLAIN_TEXT, nullable=True),
        sa.Column("applied", sa.Text(), nullable=False),
        sa.Column("token_for", PLAIN_TEXT, nullable=True),
        sa.Column("refresh_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("handovers_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("handovers", schema=None) as batch_op:
        batch_op.create_index("handovers_by_age", ["created_at", "id"], unique=False)
        batch_op.create_index(
            "handovers_live",
            ["due_at"],
            unique=False,
            postgresql_where=sa.text("ended_at IS NULL"),
            sqlite_where=sa.text("ended_at IS NULL"),
        )

    op.create_table(
        "heartbeats",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("heartbeats_pk")),
        sqlite_autoincrement=False,
    )
    op.create_table(
        "allocations",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("owner", PLAIN_TEXT, nullable=False),
        sa.Column("message", PLAIN_TEXT, nullable=False),
        sa.Column("workload", sa.Text(), nullable=True),
        sa.Column("endpoints", sa.Text(), nullable=False),
        sa.Column("sealed_credentials", PLAIN_TEXT, nullable=True),
        sa.Column("sealed_kubeconfig", PLAIN_TEXT, nullable=True),
        sa.Column("token_expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ends_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("busy_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("contract", PLAIN_TEXT, nullable=False),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("reason", PLAIN_TEXT, nullable=True),
        sa.Column("server", PLAIN_TEXT, nullable=True),
        sa.Column("namespace", PLAIN_TEXT, nullable=True),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        sa.Column("trying_since", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["contract"], ["contracts.id"], name=op.f("allocations_contract_fk")),
        sa.PrimaryKeyConstraint("id", name=op.f("allocations_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("allocations", schema=None) as batch_op:
        batch_op.create_index("allocations_by_age", ["created_at", "id"], unique=False)
        batch_op.create_index("allocations_by_contract", ["contract"], unique=True)
        batch_op.create_index("allocations_by_owner", ["owner", "created_at", "id"], unique=False)
        batch_op.create_index(
            "allocations_live",
            ["due_at"],
            unique=False,
            postgresql_where=sa.text("ended_at IS NULL"),
            sqlite_where=sa.text("ended_at IS NULL"),
        )
