"""Create the schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

PLAIN_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("used", sa.Text(), nullable=False),
        sa.Column("open_holds", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("accounts_pk")),
        sqlite_autoincrement=False,
    )
    op.create_table(
        "blueprints",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("flavor", PLAIN_TEXT, nullable=False),
        sa.Column("sealed_templates", PLAIN_TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("blueprints_pk")),
        sqlite_autoincrement=False,
    )
    op.create_table(
        "candidate_solvers",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("candidate", PLAIN_TEXT, nullable=False),
        sa.Column("solver_id", PLAIN_TEXT, nullable=False),
        sa.Column("via", PLAIN_TEXT, nullable=False),
        sa.Column("claimed_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("candidate_solvers_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("candidate_solvers", schema=None) as batch_op:
        batch_op.create_index("candidate_solvers_by_candidate", ["candidate"], unique=False)
        batch_op.create_index("candidate_solvers_by_via", ["via"], unique=False)

    op.create_table(
        "discoveries",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("owner", PLAIN_TEXT, nullable=False),
        sa.Column("origin", PLAIN_TEXT, nullable=True),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("candidates", sa.Text(), nullable=False),
        sa.Column("has_more", sa.Boolean(), nullable=False),
        sa.Column("peers", sa.Text(), nullable=False),
        sa.Column("misses", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("discoveries_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("discoveries", schema=None) as batch_op:
        batch_op.create_index("discoveries_by_age", ["created_at", "id"], unique=False)
        batch_op.create_index(
            "discoveries_by_due",
            ["due_at"],
            unique=False,
            postgresql_where=sa.text("due_at IS NOT NULL"),
            sqlite_where=sa.text("due_at IS NOT NULL"),
        )
        batch_op.create_index(
            "discoveries_by_origin",
            ["origin"],
            unique=False,
            postgresql_where=sa.text("origin IS NOT NULL"),
            sqlite_where=sa.text("origin IS NOT NULL"),
        )
        batch_op.create_index("discoveries_by_owner", ["owner", "created_at", "id"], unique=False)

    op.create_table(
        "events",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", PLAIN_TEXT, nullable=False),
        sa.Column("type", PLAIN_TEXT, nullable=False),
        sa.Column("subject", PLAIN_TEXT, nullable=False),
        sa.Column("detail", PLAIN_TEXT, nullable=False),
        sa.Column("owner", PLAIN_TEXT, nullable=True),
        sa.Column("candidate", PLAIN_TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("events_pk")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("events", schema=None) as batch_op:
        batch_op.create_index("events_by_owner", ["owner", "id"], unique=False)
        batch_op.create_index("events_by_subject", ["subject"], unique=False)

    op.create_table(
        "facts",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("value", PLAIN_TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("facts_pk")),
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
        "namespace_limits",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("limits", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("namespace_limits_pk")),
        sqlite_autoincrement=False,
    )
    op.create_table(
        "peers",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("url", PLAIN_TEXT, nullable=False),
        sa.Column("sealed_token", PLAIN_TEXT, nullable=True),
        sa.Column("ca_cert", PLAIN_TEXT, nullable=True),
        sa.Column("allow_http", sa.Boolean(), nullable=False),
        sa.Column("source", PLAIN_TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("node_id", PLAIN_TEXT, nullable=True),
        sa.Column("extended", sa.Boolean(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("detail", PLAIN_TEXT, nullable=False),
        sa.Column("latency_ms", sa.Double(), nullable=True),
        sa.Column("checked_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("etag", PLAIN_TEXT, nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("contracts_mark", PLAIN_TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("peers_pk")),
        sqlite_autoincrement=False,
    )
    op.create_table(
        "pools",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("sold", sa.Text(), nullable=False),
        sa.Column("open_holds", sa.BigInteger(), nullable=False),
        sa.Column("selling", sa.Boolean(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("restocked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("capacity_cpu", sa.BigInteger(), nullable=False),
        sa.Column("capacity_memory", sa.BigInteger(), nullable=False),
        sa.Column("capacity_pods", sa.BigInteger(), nullable=False),
        sa.Column("capacity_storage", sa.BigInteger(), nullable=False),
        sa.Column("capacity_gpu", sa.BigInteger(), nullable=False),
        sa.Column("capacity_instances", sa.BigInteger(), nullable=False),
        sa.Column("used_cpu", sa.BigInteger(), nullable=False),
        sa.Column("used_memory", sa.BigInteger(), nullable=False),
        sa.Column("used_pods", sa.BigInteger(), nullable=False),
        sa.Column("used_storage", sa.BigInteger(), nullable=False),
        sa.Column("used_gpu", sa.BigInteger(), nullable=False),
        sa.Column("used_instances", sa.BigInteger(), nullable=False),
        sa.Column("overhang_cpu", sa.BigInteger(), nullable=False),
        sa.Column("overhang_memory", sa.BigInteger(), nullable=False),
        sa.Column("overhang_pods", sa.BigInteger(), nullable=False),
        sa.Column("overhang_storage", sa.BigInteger(), nullable=False),
        sa.Column("overhang_gpu", sa.BigInteger(), nullable=False),
        sa.Column("overhang_instances", sa.BigInteger(), nullable=False),
        sa.Column("elsewhere_cpu", sa.BigInteger(), nullable=False),
        sa.Column("elsewhere_memory", sa.BigInteger(), nullable=False),
        sa.Column("elsewhere_pods", sa.BigInteger(), nullable=False),
        sa.Column("elsewhere_storage", sa.BigInteger(), nullable=False),
        sa.Column("elsewhere_gpu", sa.BigInteger(), nullable=False),
        sa.Column("elsewhere_instances", sa.BigInteger(), nullable=False),
        sa.CheckConstraint(
            "used_cpu BETWEEN 0 AND capacity_cpu + overhang_cpu", name=op.f("pools_cpu_not_oversold")
        ),
        sa.CheckConstraint(
            "used_gpu BETWEEN 0 AND capacity_gpu + overhang_gpu", name=op.f("pools_gpu_not_oversold")
        ),
        sa.CheckConstraint(
            "used_instances BETWEEN 0 AND capacity_instances + overhang_instances",
            name=op.f("pools_instances_not_oversold"),
        ),
        sa.CheckConstraint(
            "used_memory BETWEEN 0 AND capacity_memory + overhang_memory",
            name=op.f("pools_memory_not_oversold"),
        ),
        sa.CheckConstraint(
            "used_pods BETWEEN 0 AND capacity_pods + overhang_pods", name=op.f("pools_pods_not_oversold")
        ),
        sa.CheckConstraint(
            "used_storage BETWEEN 0 AND capacity_storage + overhang_storage",
            name=op.f("pools_storage_not_oversold"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pools_pk")),
        sqlite_autoincrement=False,
    )
    op.create_table(
        "receipts",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("fingerprint", PLAIN_TEXT, nullable=True),
        sa.Column("result", PLAIN_TEXT, nullable=True),
        sa.Column("refusal", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("receipts_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("receipts", schema=None) as batch_op:
        batch_op.create_index("receipts_by_age", ["created_at"], unique=False)

    op.create_table(
        "sessions",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("token_hash", PLAIN_TEXT, nullable=False),
        sa.Column("is_link", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("sessions_pk")),
        sqlite_autoincrement=False,
    )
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

    op.create_table(
        "tokens",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("hash", PLAIN_TEXT, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("node_id", PLAIN_TEXT, nullable=True),
        sa.Column("limits", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("tokens_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("tokens", schema=None) as batch_op:
        batch_op.create_index("tokens_by_hash", ["hash"], unique=True)

    op.create_table(
        "candidates",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("peer", PLAIN_TEXT, nullable=False),
        sa.Column("name", PLAIN_TEXT, nullable=False),
        sa.Column("offer", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("type", PLAIN_TEXT, nullable=False),
        sa.Column("architecture", PLAIN_TEXT, nullable=True),
        sa.Column("gpu_model", PLAIN_TEXT, nullable=True),
        sa.Column("country", PLAIN_TEXT, nullable=True),
        sa.Column("category", PLAIN_TEXT, nullable=True),
        sa.Column("terms", PLAIN_TEXT, nullable=False),
        sa.Column("latency", sa.Double(), nullable=True),
        sa.Column("carbon", sa.Double(), nullable=False),
        sa.Column("currency", PLAIN_TEXT, nullable=True),
        sa.Column("whole_cost", sa.Double(), nullable=False),
        sa.Column("least_cost", sa.Double(), nullable=False),
        sa.Column("cpu_cost", sa.Double(), nullable=False),
        sa.Column("memory_cost", sa.Double(), nullable=False),
        sa.Column("pods_cost", sa.Double(), nullable=False),
        sa.Column("storage_cost", sa.Double(), nullable=False),
        sa.Column("gpu_cost", sa.Double(), nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("grain_cpu", sa.BigInteger(), nullable=False),
        sa.Column("grain_memory", sa.BigInteger(), nullable=False),
        sa.Column("grain_pods", sa.BigInteger(), nullable=False),
        sa.Column("grain_storage", sa.BigInteger(), nullable=False),
        sa.Column("grain_gpu", sa.BigInteger(), nullable=False),
        sa.Column("grain_instances", sa.BigInteger(), nullable=False),
        sa.Column("step_cpu", sa.BigInteger(), nullable=False),
        sa.Column("step_memory", sa.BigInteger(), nullable=False),
        sa.Column("step_pods", sa.BigInteger(), nullable=False),
        sa.Column("step_storage", sa.BigInteger(), nullable=False),
        sa.Column("step_gpu", sa.BigInteger(), nullable=False),
        sa.Column("step_instances", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["id"], ["pools.id"], name=op.f("candidates_id_fk")),
        sa.PrimaryKeyConstraint("id", name=op.f("candidates_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("candidates", schema=None) as batch_op:
        batch_op.create_index("candidates_by_cpu_cost", ["type", "cpu_cost", "id"], unique=False)
        batch_op.create_index("candidates_by_gpu_cost", ["type", "gpu_cost", "id"], unique=False)
        batch_op.create_index("candidates_by_least_cost", ["type", "least_cost", "id"], unique=False)
        batch_op.create_index("candidates_by_memory_cost", ["type", "memory_cost", "id"], unique=False)
        batch_op.create_index("candidates_by_peer", ["peer"], unique=False)
        batch_op.create_index("candidates_by_pods_cost", ["type", "pods_cost", "id"], unique=False)
        batch_op.create_index("candidates_by_storage_cost", ["type", "storage_cost", "id"], unique=False)
        batch_op.create_index("candidates_by_whole_cost", ["type", "whole_cost", "id"], unique=False)

    op.create_table(
        "flavors",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("peer", PLAIN_TEXT, nullable=False),
        sa.Column("name", PLAIN_TEXT, nullable=False),
        sa.Column("offer", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("type", PLAIN_TEXT, nullable=False),
        sa.Column("architecture", PLAIN_TEXT, nullable=True),
        sa.Column("gpu_model", PLAIN_TEXT, nullable=True),
        sa.Column("country", PLAIN_TEXT, nullable=True),
        sa.Column("category", PLAIN_TEXT, nullable=True),
        sa.Column("terms", PLAIN_TEXT, nullable=False),
        sa.Column("latency", sa.Double(), nullable=True),
        sa.Column("carbon", sa.Double(), nullable=False),
        sa.Column("currency", PLAIN_TEXT, nullable=True),
        sa.Column("whole_cost", sa.Double(), nullable=False),
        sa.Column("least_cost", sa.Double(), nullable=False),
        sa.Column("cpu_cost", sa.Double(), nullable=False),
        sa.Column("memory_cost", sa.Double(), nullable=False),
        sa.Column("pods_cost", sa.Double(), nullable=False),
        sa.Column("storage_cost", sa.Double(), nullable=False),
        sa.Column("gpu_cost", sa.Double(), nullable=False),
        sa.Column("source", PLAIN_TEXT, nullable=False),
        sa.Column("grain_cpu", sa.BigInteger(), nullable=False),
        sa.Column("grain_memory", sa.BigInteger(), nullable=False),
        sa.Column("grain_pods", sa.BigInteger(), nullable=False),
        sa.Column("grain_storage", sa.BigInteger(), nullable=False),
        sa.Column("grain_gpu", sa.BigInteger(), nullable=False),
        sa.Column("grain_instances", sa.BigInteger(), nullable=False),
        sa.Column("step_cpu", sa.BigInteger(), nullable=False),
        sa.Column("step_memory", sa.BigInteger(), nullable=False),
        sa.Column("step_pods", sa.BigInteger(), nullable=False),
        sa.Column("step_storage", sa.BigInteger(), nullable=False),
        sa.Column("step_gpu", sa.BigInteger(), nullable=False),
        sa.Column("step_instances", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["id"], ["pools.id"], name=op.f("flavors_id_fk")),
        sa.PrimaryKeyConstraint("id", name=op.f("flavors_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("flavors", schema=None) as batch_op:
        batch_op.create_index("flavors_by_cpu_cost", ["type", "cpu_cost", "id"], unique=False)
        batch_op.create_index("flavors_by_gpu_cost", ["type", "gpu_cost", "id"], unique=False)
        batch_op.create_index("flavors_by_least_cost", ["type", "least_cost", "id"], unique=False)
        batch_op.create_index("flavors_by_memory_cost", ["type", "memory_cost", "id"], unique=False)
        batch_op.create_index("flavors_by_pods_cost", ["type", "pods_cost", "id"], unique=False)
        batch_op.create_index("flavors_by_storage_cost", ["type", "storage_cost", "id"], unique=False)
        batch_op.create_index("flavors_by_whole_cost", ["type", "whole_cost", "id"], unique=False)

    op.create_table(
        "holds",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("pool", PLAIN_TEXT, nullable=False),
        sa.Column("owner", PLAIN_TEXT, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("amounts_cpu", sa.BigInteger(), nullable=False),
        sa.Column("amounts_memory", sa.BigInteger(), nullable=False),
        sa.Column("amounts_pods", sa.BigInteger(), nullable=False),
        sa.Column("amounts_storage", sa.BigInteger(), nullable=False),
        sa.Column("amounts_gpu", sa.BigInteger(), nullable=False),
        sa.Column("amounts_instances", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["pool"], ["pools.id"], name=op.f("holds_pool_fk")),
        sa.PrimaryKeyConstraint("id", name=op.f("holds_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("holds", schema=None) as batch_op:
        batch_op.create_index(
            "holds_by_end",
            ["ended_at"],
            unique=False,
            postgresql_where=sa.text("ended_at IS NOT NULL AND state != 'returned'"),
            sqlite_where=sa.text("ended_at IS NOT NULL AND state != 'returned'"),
        )
        batch_op.create_index(
            "holds_by_expiry",
            ["expires_at"],
            unique=False,
            postgresql_where=sa.text("expires_at IS NOT NULL"),
            sqlite_where=sa.text("expires_at IS NOT NULL"),
        )
        batch_op.create_index(
            "holds_live_by_owner",
            ["owner"],
            unique=False,
            postgresql_where=sa.text("ended_at IS NULL"),
            sqlite_where=sa.text("ended_at IS NULL"),
        )

    op.create_table(
        "contracts",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("side", sa.Text(), nullable=False),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("owner", PLAIN_TEXT, nullable=False),
        sa.Column("buyer", PLAIN_TEXT, nullable=False),
        sa.Column("seller", PLAIN_TEXT, nullable=False),
        sa.Column("candidate", PLAIN_TEXT, nullable=False),
        sa.Column("flavor", PLAIN_TEXT, nullable=False),
        sa.Column("offer", sa.Text(), nullable=False),
        sa.Column("hold", PLAIN_TEXT, nullable=False),
        sa.Column("transaction", PLAIN_TEXT, nullable=False),
        sa.Column("seller_contract", PLAIN_TEXT, nullable=True),
        sa.Column("resources", sa.Text(), nullable=False),
        sa.Column("price", sa.Text(), nullable=True),
        sa.Column("cost_per_hour", sa.Text(), nullable=True),
        sa.Column("sealed_configuration", PLAIN_TEXT, nullable=True),
        sa.Column("duration_seconds", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("warn_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("handed_over", sa.Boolean(), nullable=False),
        sa.Column("flag", PLAIN_TEXT, nullable=True),
        sa.Column("end_reason", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("changed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["hold"], ["holds.id"], name=op.f("contracts_hold_fk")),
        sa.PrimaryKeyConstraint("id", name=op.f("contracts_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("contracts", schema=None) as batch_op:
        batch_op.create_index("contracts_by_age", ["created_at", "id"], unique=False)
        batch_op.create_index(
            "contracts_by_change",
            ["changed_at"],
            unique=False,
            postgresql_where=sa.text("changed_at IS NOT NULL"),
            sqlite_where=sa.text("changed_at IS NOT NULL"),
        )
        batch_op.create_index(
            "contracts_by_due",
            ["due_at"],
            unique=False,
            postgresql_where=sa.text("due_at IS NOT NULL"),
            sqlite_where=sa.text("due_at IS NOT NULL"),
        )
        batch_op.create_index("contracts_by_hold", ["hold"], unique=True)
        batch_op.create_index("contracts_by_owner", ["owner", "created_at", "id"], unique=False)
        batch_op.create_index(
            "contracts_by_seller_contract",
            ["seller_contract"],
            unique=False,
            postgresql_where=sa.text("seller_contract IS NOT NULL"),
            sqlite_where=sa.text("seller_contract IS NOT NULL"),
        )
        batch_op.create_index(
            "contracts_by_warning",
            ["warn_at"],
            unique=False,
            postgresql_where=sa.text("warn_at IS NOT NULL"),
            sqlite_where=sa.text("warn_at IS NOT NULL"),
        )
        batch_op.create_index(
            "contracts_live_by_candidate",
            ["candidate"],
            unique=False,
            postgresql_where=sa.text("ended_at IS NULL"),
            sqlite_where=sa.text("ended_at IS NULL"),
        )

    op.create_table(
        "sales",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("owner", PLAIN_TEXT, nullable=False),
        sa.Column("buyer", sa.Text(), nullable=False),
        sa.Column("candidate", PLAIN_TEXT, nullable=False),
        sa.Column("flavor", PLAIN_TEXT, nullable=False),
        sa.Column("price", sa.Text(), nullable=True),
        sa.Column("duration_seconds", sa.BigInteger(), nullable=False),
        sa.Column("sealed_configuration", PLAIN_TEXT, nullable=True),
        sa.Column("contract", PLAIN_TEXT, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["id"], ["holds.id"], name=op.f("sales_id_fk")),
        sa.PrimaryKeyConstraint("id", name=op.f("sales_pk")),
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

    op.create_table(
        "reservations",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("owner", PLAIN_TEXT, nullable=False),
        sa.Column("phase", sa.Text(), nullable=False),
        sa.Column("origin", PLAIN_TEXT, nullable=True),
        sa.Column("items", sa.Text(), nullable=True),
        sa.Column("bundle", PLAIN_TEXT, nullable=True),
        sa.Column("discovery", PLAIN_TEXT, nullable=True),
        sa.Column("asked", sa.Text(), nullable=False),
        sa.Column("hold_seconds", sa.BigInteger(), nullable=False),
        sa.Column("buy", sa.Boolean(), nullable=False),
        sa.Column("duration_seconds", sa.BigInteger(), nullable=False),
        sa.Column("auto_renew", sa.Boolean(), nullable=False),
        sa.Column("max_cost_per_hour", sa.Text(), nullable=True),
        sa.Column("sealed_configuration", PLAIN_TEXT, nullable=True),
        sa.Column("solver_id", PLAIN_TEXT, nullable=True),
        sa.Column("candidate", PLAIN_TEXT, nullable=False),
        sa.Column("flavor", PLAIN_TEXT, nullable=False),
        sa.Column("hold", PLAIN_TEXT, nullable=False),
        sa.Column("resources", sa.Text(), nullable=False),
        sa.Column("price", sa.Text(), nullable=True),
        sa.Column("cost_per_hour", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("contract", PLAIN_TEXT, nullable=True),
        sa.Column("transaction", PLAIN_TEXT, nullable=True),
        sa.Column("intent", sa.Text(), nullable=True),
        sa.Column("attempts", sa.BigInteger(), nullable=False),
        sa.Column("request_id", PLAIN_TEXT, nullable=True),
        sa.Column("renewal", sa.Text(), nullable=True),
        sa.Column("tried", sa.Text(), nullable=True),
        sa.Column("limits", sa.Text(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["contract"], ["contracts.id"], name=op.f("reservations_contract_fk")),
        sa.PrimaryKeyConstraint("id", name=op.f("reservations_pk")),
        sqlite_autoincrement=False,
    )
    with op.batch_alter_table("reservations", schema=None) as batch_op:
        batch_op.create_index("reservations_by_age", ["created_at", "id"], unique=False)
        batch_op.create_index(
            "reservations_by_bundle",
            ["bundle"],
            unique=False,
            postgresql_where=sa.text("bundle IS NOT NULL"),
            sqlite_where=sa.text("bundle IS NOT NULL"),
        )
        batch_op.create_index(
            "reservations_by_contract",
            ["contract"],
            unique=False,
            postgresql_where=sa.text("contract IS NOT NULL"),
            sqlite_where=sa.text("contract IS NOT NULL"),
        )
        batch_op.create_index(
            "reservations_by_due",
            ["due_at"],
            unique=False,
            postgresql_where=sa.text("due_at IS NOT NULL"),
            sqlite_where=sa.text("due_at IS NOT NULL"),
        )
        batch_op.create_index(
            "reservations_by_end",
            ["ended_at"],
            unique=False,
            postgresql_where=sa.text("ended_at IS NOT NULL"),
            sqlite_where=sa.text("ended_at IS NOT NULL"),
        )
        batch_op.create_index(
            "reservations_by_intent",
            ["intent"],
            unique=False,
            postgresql_where=sa.text("intent IS NOT NULL"),
            sqlite_where=sa.text("intent IS NOT NULL"),
        )
        batch_op.create_index(
            "reservations_by_origin",
            ["origin"],
            unique=False,
            postgresql_where=sa.text("origin IS NOT NULL"),
            sqlite_where=sa.text("origin IS NOT NULL"),
        )
        batch_op.create_index("reservations_by_owner", ["owner", "created_at", "id"], unique=False)
        batch_op.create_index(
            "reservations_live_bundles",
            ["id"],
            unique=False,
            postgresql_where=sa.text("items IS NOT NULL AND ended_at IS NULL"),
            sqlite_where=sa.text("items IS NOT NULL AND ended_at IS NULL"),
        )
