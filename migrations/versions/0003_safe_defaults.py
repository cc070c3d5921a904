"""Add what the safe defaults store."""

import json
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0003"
down_revision = "0002"

PLAIN_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
TIMESTAMP = sa.DateTime(timezone=True)
DECIMAL = sa.Numeric().with_variant(sa.Text(), "sqlite")
AMOUNTS = sa.JSON().with_variant(JSONB(), "postgresql")


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":  # it cannot alter a table that has deferred checks pending
        op.execute("SET CONSTRAINTS ALL IMMEDIATE")
    _add_kept_data()
    _renew_earlier()
    _add_price_ceilings()
    _add_histories()
    _add_needs_handover()
    _add_sold_nodes()
    _add_recovery()
    _add_origins()
    _add_revoked_owners()
    _add_owners_of_solver_links()
    op.add_column("peers", sa.Column("is_leaving", sa.Boolean(), nullable=False, server_default=sa.false()))


def _partial_index(name: str, table: str, column: str, where: str | None = None) -> None:
    condition = sa.text(where or f"{column} IS NOT NULL")
    op.create_index(name, table, [column], postgresql_where=condition, sqlite_where=condition)


def _add_kept_data() -> None:
    for table, column in (
        ("contracts", sa.Column("data_grace_seconds", sa.BigInteger(), nullable=False, server_default="0")),
        ("contracts", sa.Column("data_kept_until", TIMESTAMP)),
        ("contracts", sa.Column("delete_data", sa.Boolean(), nullable=False, server_default=sa.false())),
        ("contracts", sa.Column("renewable_until", TIMESTAMP)),
        ("contracts", sa.Column("resumes", PLAIN_TEXT)),
        ("contracts", sa.Column("resumed_by", PLAIN_TEXT)),
        ("contracts", sa.Column("first_contract", PLAIN_TEXT)),
        ("contracts", sa.Column("awaits_handover", sa.Boolean(), nullable=False, server_default=sa.false())),
        ("handovers", sa.Column("namespace", PLAIN_TEXT, nullable=False, server_default="")),
        ("handovers", sa.Column("namespace_uid", PLAIN_TEXT)),
        ("peers", sa.Column("data_grace_seconds", sa.BigInteger(), nullable=False, server_default="0")),
        ("reservations", sa.Column("resumes", PLAIN_TEXT)),
        ("sales", sa.Column("amounts", AMOUNTS, nullable=False, server_default="{}")),
        ("sales", sa.Column("resumes", PLAIN_TEXT)),
    ):
        op.add_column(table, column)
    _partial_index("contracts_with_kept_data", "contracts", "seller_id", "data_kept_until IS NOT NULL")
    awaits = sa.column("awaits_handover").is_(True)
    op.create_index(
        "contracts_awaiting_handover", "contracts", ["id"], postgresql_where=awaits, sqlite_where=awaits
    )

    op.execute("UPDATE handovers SET namespace = 'broker-' || id")
    op.execute("UPDATE sales SET amounts = (SELECT amounts FROM holds WHERE holds.id = sales.id)")
    op.execute(
        "UPDATE contracts SET handed_over = true "
        "WHERE side = 'bought' AND id IN (SELECT contract FROM allocations)"
    )
    # What is already sold gets the default grace period. Buyers learn of it by fetching the contracts again.
    op.execute("UPDATE contracts SET data_grace_seconds = 604800 WHERE side != 'bought' AND phase = 'Active'")
    contracts = sa.table("contracts", sa.column("changed_at", TIMESTAMP))
    sold = sa.text("side = 'sold' AND phase = 'Active'")
    op.execute(contracts.update().where(sold).values(changed_at=datetime.now(UTC)))
    op.execute("UPDATE peers SET contracts_mark = NULL, etag = NULL")


def _renew_earlier() -> None:
    """Move each automatic renewal to when a quarter of its term is left."""
    reservations = sa.table("reservations", sa.column("id"), sa.column("due_at", TIMESTAMP))
    query = sa.text(
        "SELECT r.id, r.due_at, t.ends_at, c.duration_seconds FROM reservations r "
        "JOIN contracts c ON c.id = r.contract JOIN contract_terms t ON t.id = c.term_id "
        "WHERE r.phase = 'Purchased' AND r.auto_renew AND r.intent IS NULL AND r.due_at IS NOT NULL "
        "AND t.ends_at IS NOT NULL"
    ).columns(due_at=TIMESTAMP, ends_at=TIMESTAMP)
    for id, due_at, ends_at, seconds in op.get_bind().execute(query).all():
        earlier = min(due_at, ends_at - timedelta(seconds=seconds / 4))
        op.execute(reservations.update().where(reservations.c.id == id).values(due_at=earlier))


def _add_price_ceilings() -> None:
    op.add_column("contract_terms", sa.Column("dispute", sa.Text()))
    op.create_table(
        "shown_prices",
        sa.Column("id", PLAIN_TEXT),
        sa.Column("candidate", PLAIN_TEXT, nullable=False),
        sa.Column("tariff", sa.Text(), nullable=False),
        sa.Column("created_at", TIMESTAMP, nullable=False),
        sa.Column("accepted_at", TIMESTAMP),
        sa.PrimaryKeyConstraint("id", name="shown_prices_pk"),
    )
    discovery = sa.ForeignKey(
        "discoveries.id",
        name="discovery_prices_id_fk",
        ondelete="CASCADE",
        deferrable=True,
        initially="DEFERRED",
    )
    op.create_table(
        "discovery_prices",
        sa.Column("id", PLAIN_TEXT, discovery),
        sa.Column("tariffs", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="discovery_prices_pk"),
    )


def _add_histories() -> None:
    op.create_table(
        "history_runs",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="history_runs_pk"),
    )
    for table in ("owners", "peers"):
        op.add_column(table, sa.Column("history", sa.Text()))


def _add_needs_handover() -> None:
    op.add_column(
        "reservations", sa.Column("needs_handover", sa.Boolean(), nullable=False, server_default=sa.false())
    )


def _add_sold_nodes() -> None:
    """Record which flavors have each Node, and leave at most one of them for sale."""
    sold_nodes = op.create_table(
        "sold_nodes",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("flavors", sa.Text(), nullable=False),
        sa.Column("holds", sa.Text(), nullable=False),
        sa.Column("unschedulable_reason", PLAIN_TEXT),
        sa.PrimaryKeyConstraint("id", name=op.f("sold_nodes_pk")),
    )
    run = op.get_bind().execute

    def node_of(offer: str) -> str | None:
        fields = json.loads(offer)
        return None if fields.get("service") else fields.get("node")

    flavors, in_use, left_behind = defaultdict(list), defaultdict(set), defaultdict(set)
    node_of_pool = {}
    # A Node's own flavor comes first, because it follows the Node's capacity and state.
    for flavor in run(sa.text("SELECT id, name, offer FROM flavors ORDER BY source NOT LIKE 'Node/%', id")):
        if node := node_of(flavor.offer):
            flavors[node].append(flavor)
            node_of_pool[flavor.id] = node
    live_holds = sa.text(
        "SELECT h.id, h.pool, l.offer FROM holds h LEFT JOIN contract_lines l ON l.hold = h.id "
        "WHERE h.ended_at IS NULL AND h.pool LIKE 'local.%'"
    )
    for hold, pool, offer in run(live_holds):
        if node := node_of(offer) if offer else node_of_pool.get(pool):
            in_use[node].add(pool)
            if node != node_of_pool.get(pool):
                left_behind[node].add(hold)

    for node in flavors.keys() | left_behind.keys():
        names, holds = [flavor.name for flavor in flavors[node]], sorted(left_behind[node])
        run(sold_nodes.insert().values(id=node, flavors=json.dumps(names), holds=json.dumps(holds)))
        for_sale = [flavor for flavor in flavors[node] if json.loads(flavor.offer).get("forSale", True)]
        kept = next((flavor for flavor in for_sale if in_use[node] <= {flavor.id}), None)
        for flavor in for_sale:
            if flavor is not kept:
                paused = {"id": flavor.id, "offer": json.dumps(json.loads(flavor.offer) | {"forSale": False})}
                run(sa.text("UPDATE flavors SET offer = :offer WHERE id = :id"), paused)
                run(sa.text("UPDATE pools SET selling = false, version = version + 1 WHERE id = :id"), paused)


def _add_recovery() -> None:
    op.create_table(
        "unknown_sales",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("namespace", PLAIN_TEXT),
        sa.Column("owner", PLAIN_TEXT, nullable=False),
        sa.Column("candidate", PLAIN_TEXT, nullable=False),
        sa.Column("resources", AMOUNTS, nullable=False),
        sa.PrimaryKeyConstraint("id", name="unknown_sales_pk"),
    )
    op.create_table(
        "statements",
        sa.Column("id", PLAIN_TEXT, nullable=False),
        sa.Column("receipts", sa.Text(), nullable=False),
        sa.Column("is_pending", sa.Boolean(), nullable=False),
        sa.Column("received_at", TIMESTAMP, nullable=False),
        sa.PrimaryKeyConstraint("id", name="statements_pk"),
    )


def _add_origins() -> None:
    """Store the uid of each row's custom resource, and recover the names that orphaned rows have lost."""
    op.add_column("solvers", sa.Column("resumes", PLAIN_TEXT))
    for table in ("reservations", "solvers"):
        op.add_column(table, sa.Column("origin_uid", PLAIN_TEXT))
        op.add_column(table, sa.Column("origin_lost_at", TIMESTAMP))
        # The id of such a row is res-UID or sol-UID.
        op.execute(f"UPDATE {table} SET origin_uid = substr(id, 5) WHERE origin IS NOT NULL")

    # A solver gave its name to its reservation, as the solverID.
    op.execute(
        "UPDATE solvers SET origin = "
        "(SELECT r.solver_id FROM reservations r WHERE r.id = solvers.claim AND r.solver_id != solvers.id) "
        "WHERE origin IS NULL"
    )
    # A Reservation's name is in the condition of its contract.
    flagged = sa.text(
        "SELECT coalesce(r.bundle, r.id), CAST(c.recorded_conditions AS TEXT) FROM reservations r "
        "JOIN contracts c ON c.id = r.contract WHERE c.recorded_conditions IS NOT NULL"
    )
    rename = sa.text("UPDATE reservations SET origin = :name WHERE id = :id AND origin IS NULL")
    for id, conditions in op.get_bind().execute(flagged).all():
        if named := re.search(r'"Its Reservation [^/ ]+/(\S+) vanished', conditions):
            op.execute(rename.bindparams(name=named[1], id=id))


def _add_revoked_owners() -> None:
    for table, column in (
        ("owners", sa.Column("revoked_at", TIMESTAMP)),
        ("contracts", sa.Column("owner_revoked_at", TIMESTAMP)),
        ("contracts", sa.Column("tenant", PLAIN_TEXT)),
        ("allocations", sa.Column("revoke_requested_at", TIMESTAMP)),
        ("handovers", sa.Column("revoke_requested_at", TIMESTAMP)),
        ("handovers", sa.Column("is_revoked", sa.Boolean(), nullable=False, server_default=sa.false())),
    ):
        op.add_column(table, column)
    _partial_index("owners_by_revocation", "owners", "revoked_at")
    _partial_index("contracts_by_revocation", "contracts", "owner_revoked_at")

    # An owner that needs a token and has none was revoked. A job then flags its contracts.
    has_lost_its_token = sa.text(
        "id NOT IN (SELECT owner_id FROM tokens) AND id NOT IN ('admin', 'system', 'anonymous') "
        "AND substr(id, 1, 10) NOT IN ('namespace:', 'anonymous:')"
    )
    owners = sa.table("owners", sa.column("revoked_at", TIMESTAMP))
    op.execute(owners.update().where(has_lost_its_token).values(revoked_at=datetime.now(UTC)))


def _add_owners_of_solver_links() -> None:
    op.add_column("candidate_solvers", sa.Column("owner_id", PLAIN_TEXT, nullable=False, server_default=""))
    op.execute(
        "UPDATE candidate_solvers SET owner_id = coalesce("
        "(SELECT owner_id FROM holds WHERE id = via), (SELECT owner_id FROM discoveries WHERE id = via), '')"
    )
