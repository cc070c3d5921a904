"""The tables that migration 0002 creates, as they are at that revision."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
DOCUMENT = sa.Text()
ENUM = sa.String(32)
TIMESTAMP = sa.DateTime(timezone=True)
DECIMAL = sa.Numeric().with_variant(sa.Text(), "sqlite")
AMOUNTS = sa.JSON().with_variant(JSONB(), "postgresql")

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)


def _references(column: str, ondelete: str | None = None) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete=ondelete, deferrable=True, initially="DEFERRED")


def _partial_index(
    name: str, column: str, where: str | None = None, on_sqlite: str | None = None
) -> sa.Index:
    """Index the rows that match `where`, by default those in which the column is not NULL."""
    where = where or f"{column} IS NOT NULL"
    return sa.Index(name, column, postgresql_where=sa.text(where), sqlite_where=sa.text(on_sqlite or where))


key_values = sa.Table(
    "key_values",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("value", TEXT, nullable=False),
)

idempotency_records = sa.Table(
    "idempotency_records",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("fingerprint", TEXT),
    sa.Column("result", TEXT),
    sa.Column("error", DOCUMENT),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Index("idempotency_records_by_age", "created_at"),
)

events = sa.Table(
    "events",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
    sa.Column("at", TIMESTAMP, nullable=False),
    sa.Column("actor_id", TEXT, nullable=False),
    sa.Column("actor", TEXT, nullable=False),
    sa.Column("type", TEXT, nullable=False),
    sa.Column("subject", TEXT, nullable=False),
    sa.Column("detail", TEXT, nullable=False),
    sa.Column("before", DOCUMENT),
    sa.Column("after", DOCUMENT),
    sa.Column("owner_id", TEXT),
    sa.Column("owner", TEXT),
    sa.Column("candidate", TEXT),
    sa.Index("events_by_owner", "owner_id", "id"),
    sa.Index("events_by_subject", "subject"),
    sqlite_autoincrement=True,
)

owners = sa.Table(
    "owners",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("name", TEXT, nullable=False),
    sa.Column("limits", DOCUMENT),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Index("owners_by_name", "name"),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("hash", TEXT, nullable=False),
    sa.Column("role", ENUM, nullable=False),
    sa.Column("node_id", TEXT),
    sa.Column("owner_id", TEXT, _references("owners.id"), nullable=False),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Index("tokens_by_hash", "hash", unique=True),
)

sellers = sa.Table(
    "sellers",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("name", TEXT, nullable=False),
)

peers = sa.Table(
    "peers",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("seller_id", TEXT, _references("sellers.id"), nullable=False),
    sa.Column("url", TEXT, nullable=False),
    sa.Column("sealed_token", TEXT),
    sa.Column("ca_cert", TEXT),
    sa.Column("allow_http", sa.Boolean, nullable=False),
    sa.Column("source", TEXT, nullable=False),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Column("node_id", TEXT),
    sa.Column("kind", ENUM, nullable=False),
    sa.Column("capabilities", DOCUMENT, nullable=False),
    sa.Column("outcome", ENUM),
    sa.Column("detail", TEXT, nullable=False),
    sa.Column("latency_ms", sa.Double),
    sa.Column("checked_at", TIMESTAMP),
    sa.Column("seen_at", TIMESTAMP),
    sa.Column("etag", TEXT),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("contracts_mark", TEXT),
)

pools = sa.Table(
    "pools",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("seller_id", TEXT, _references("sellers.id"), nullable=False),
    sa.Column("capacity", AMOUNTS, nullable=False),
    sa.Column("used", AMOUNTS, nullable=False),
    sa.Column("sold", AMOUNTS, nullable=False),
    sa.Column("used_by_others", AMOUNTS, nullable=False),
    sa.Column("open_holds", sa.BigInteger, nullable=False),
    sa.Column("selling", sa.Boolean, nullable=False),
    sa.Column("is_overcommitted", sa.Boolean, nullable=False),
    sa.Column("version", sa.BigInteger, nullable=False),
    sa.Column("capacity_changed_at", TIMESTAMP, nullable=False),
    sa.Index("pools_by_seller", "seller_id"),
)

pool_steps = sa.Table(
    "pool_steps",
    metadata,
    sa.Column("pool", TEXT, _references("pools.id"), primary_key=True),
    sa.Column("resource", TEXT, primary_key=True),
    sa.Column("starts_at", TIMESTAMP, primary_key=True),
    sa.Column("capacity", sa.BigInteger, nullable=False),
    sa.Column("used", sa.BigInteger, nullable=False),
    sa.Column("overcommitted", sa.BigInteger, nullable=False),
    sa.CheckConstraint("used BETWEEN 0 AND capacity + overcommitted", name="not_oversold"),
)

holds = sa.Table(
    "holds",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("pool", TEXT, _references("pools.id"), nullable=False),
    sa.Column("amounts", AMOUNTS, nullable=False),
    sa.Column("starts_at", TIMESTAMP),
    sa.Column("ends_at", TIMESTAMP),
    sa.Column("state", ENUM, nullable=False),
    sa.Column("expires_at", TIMESTAMP),
    sa.Column("ended_at", TIMESTAMP),
    sa.Column("owner_id", TEXT, _references("owners.id"), nullable=False),
    sa.Column("owner", TEXT, nullable=False),
    _partial_index("holds_by_end", "ended_at", "ended_at IS NOT NULL AND state != 'returned'"),
    _partial_index("holds_by_expiry", "expires_at"),
    _partial_index("holds_live_by_owner", "owner_id", "ended_at IS NULL"),
)

accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("id", TEXT, _references("owners.id"), primary_key=True),
    sa.Column("used", AMOUNTS, nullable=False),
    sa.Column("open_holds", sa.BigInteger, nullable=False),
)

flavors = sa.Table(
    "flavors",
    metadata,
    sa.Column("id", TEXT, _references("pools.id"), primary_key=True),
    sa.Column("source", TEXT, nullable=False),
    sa.Column("peer", TEXT, nullable=False),
    sa.Column("name", TEXT, nullable=False),
    sa.Column("offer", DOCUMENT, nullable=False),
    sa.Column("updated_at", TIMESTAMP, nullable=False),
    sa.Column("type", TEXT, nullable=False),
    sa.Column("architecture", TEXT),
    sa.Column("gpu_model", TEXT),
    sa.Column("country", TEXT),
    sa.Column("category", TEXT),
    sa.Column("search_terms", TEXT, nullable=False),
    sa.Column("minimum", AMOUNTS, nullable=False),
    sa.Column("step", AMOUNTS, nullable=False),
    sa.Column("latency", sa.Double),
    sa.Column("carbon", sa.Double, nullable=False),
    sa.Column("currency", TEXT),
    sa.Column("whole_cost", sa.Double, nullable=False),
    sa.Column("least_cost", sa.Double, nullable=False),
    sa.Index("flavors_by_least_cost", "type", "least_cost", "id"),
    sa.Index("flavors_by_whole_cost", "type", "whole_cost", "id"),
)

flavor_unit_costs = sa.Table(
    "flavor_unit_costs",
    metadata,
    sa.Column("listing_id", TEXT, _references("flavors.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("resource", TEXT, primary_key=True),
    sa.Column("cost", sa.Double, nullable=False),
    sa.Index("flavor_unit_costs_by_cost", "resource", "cost", "listing_id"),
    sqlite_with_rowid=False,
)

candidates = sa.Table(
    "candidates",
    metadata,
    sa.Column("id", TEXT, _references("pools.id"), primary_key=True),
    sa.Column("listed", sa.Boolean, nullable=False),
    sa.Column("peer", TEXT, nullable=False),
    sa.Column("name", TEXT, nullable=False),
    sa.Column("offer", DOCUMENT, nullable=False),
    sa.Column("updated_at", TIMESTAMP, nullable=False),
    sa.Column("type", TEXT, nullable=False),
    sa.Column("architecture", TEXT),
    sa.Column("gpu_model", TEXT),
    sa.Column("country", TEXT),
    sa.Column("category", TEXT),
    sa.Column("search_terms", TEXT, nullable=False),
    sa.Column("minimum", AMOUNTS, nullable=False),
    sa.Column("step", AMOUNTS, nullable=False),
    sa.Column("latency", sa.Double),
    sa.Column("carbon", sa.Double, nullable=False),
    sa.Column("currency", TEXT),
    sa.Column("whole_cost", sa.Double, nullable=False),
    sa.Column("least_cost", sa.Double, nullable=False),
    sa.Index("candidates_by_least_cost", "type", "least_cost", "id"),
    sa.Index("candidates_by_peer", "peer"),
    sa.Index("candidates_by_whole_cost", "type", "whole_cost", "id"),
)

candidate_unit_costs = sa.Table(
    "candidate_unit_costs",
    metadata,
    sa.Column("listing_id", TEXT, _references("candidates.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("resource", TEXT, primary_key=True),
    sa.Column("cost", sa.Double, nullable=False),
    sa.Index("candidate_unit_costs_by_cost", "resource", "cost", "listing_id"),
    sqlite_with_rowid=False,
)

contracts = sa.Table(
    "contracts",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("side", ENUM, nullable=False),
    sa.Column("phase", ENUM, nullable=False),
    sa.Column("seller_id", TEXT, _references("sellers.id"), nullable=False),
    sa.Column("peer", TEXT, nullable=False),
    sa.Column("buyer", TEXT, nullable=False),
    sa.Column("seller", TEXT, nullable=False),
    sa.Column("transaction", TEXT, nullable=False),
    sa.Column("seller_contract", TEXT),
    sa.Column("sealed_configuration", TEXT),
    sa.Column("duration_seconds", sa.BigInteger, nullable=False),
    sa.Column("term_id", TEXT, nullable=False),
    sa.Column("warn_at", TIMESTAMP),
    sa.Column("due_at", TIMESTAMP),
    sa.Column("handed_over", sa.Boolean, nullable=False),
    sa.Column("recorded_conditions", DOCUMENT),
    sa.Column("end_reason", ENUM),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Column("changed_at", TIMESTAMP),
    sa.Column("ended_at", TIMESTAMP),
    sa.Column("owner_id", TEXT, _references("owners.id"), nullable=False),
    sa.Column("owner", TEXT, nullable=False),
    sa.Index("contracts_by_age", "created_at", "id"),
    _partial_index("contracts_by_change", "changed_at"),
    _partial_index("contracts_by_due", "due_at"),
    sa.Index("contracts_by_owner", "owner_id", "created_at", "id"),
    _partial_index("contracts_by_seller_contract", "seller_contract"),
    _partial_index("contracts_by_warning", "warn_at"),
    _partial_index("contracts_live_by_seller", "seller_id", "ended_at IS NULL"),
    _partial_index("contracts_live_by_term", "term_id", "ended_at IS NULL"),
)

contract_terms = sa.Table(
    "contract_terms",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("contract", TEXT, _references("contracts.id"), nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("starts_at", TIMESTAMP, nullable=False),
    sa.Column("ends_at", TIMESTAMP),
    sa.Column("price_amount", DECIMAL),
    sa.Column("price_currency", TEXT),
    sa.Column("price_period", TEXT),
    sa.Column("exchange_rate", DECIMAL),
    sa.Column("cost_per_hour", DECIMAL),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Index("contract_terms_by_contract", "contract", "revision", unique=True),
)

contract_lines = sa.Table(
    "contract_lines",
    metadata,
    sa.Column("term", TEXT, _references("contract_terms.id"), primary_key=True),
    sa.Column("position", sa.BigInteger, primary_key=True),
    sa.Column("candidate", TEXT, _references("pools.id"), nullable=False),
    sa.Column("flavor", TEXT, nullable=False),
    sa.Column("offer", DOCUMENT, nullable=False),
    sa.Column("hold", TEXT, _references("holds.id"), nullable=False),
    sa.Column("resources", AMOUNTS, nullable=False),
    sa.Index("contract_lines_by_candidate", "candidate"),
    sa.Index("contract_lines_by_hold", "hold"),
)

sales = sa.Table(
    "sales",
    metadata,
    sa.Column("id", TEXT, _references("holds.id"), primary_key=True),
    sa.Column("buyer", DOCUMENT, nullable=False),
    sa.Column("candidate", TEXT, nullable=False),
    sa.Column("flavor", TEXT, nullable=False),
    sa.Column("price", DOCUMENT),
    sa.Column("duration_seconds", sa.BigInteger, nullable=False),
    sa.Column("sealed_configuration", TEXT),
    sa.Column("contract", TEXT, nullable=False),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Column("owner_id", TEXT, _references("owners.id"), nullable=False),
    sa.Column("owner", TEXT, nullable=False),
)

reservations = sa.Table(
    "reservations",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("phase", ENUM, nullable=False),
    sa.Column("origin", TEXT),
    sa.Column("is_bundle", sa.Boolean, nullable=False),
    sa.Column("bundle", TEXT),
    sa.Column("position", sa.BigInteger),
    sa.Column("discovery", TEXT),
    sa.Column("asked", AMOUNTS, nullable=False),
    sa.Column("hold_seconds", sa.BigInteger, nullable=False),
    sa.Column("buy", sa.Boolean, nullable=False),
    sa.Column("duration_seconds", sa.BigInteger, nullable=False),
    sa.Column("auto_renew", sa.Boolean, nullable=False),
    sa.Column("max_cost_per_hour", DECIMAL),
    sa.Column("sealed_configuration", TEXT),
    sa.Column("solver_id", TEXT),
    sa.Column("seller_id", TEXT, _references("sellers.id")),
    sa.Column("peer", TEXT),
    sa.Column("held_until", TIMESTAMP),
    sa.Column("contract", TEXT, _references("contracts.id")),
    sa.Column("transaction", TEXT),
    sa.Column("intent", ENUM),
    sa.Column("attempts", sa.BigInteger, nullable=False),
    sa.Column("request_id", TEXT),
    sa.Column("renewal", DOCUMENT),
    sa.Column("failed_attempts", DOCUMENT),
    sa.Column("problem", DOCUMENT),
    sa.Column("due_at", TIMESTAMP),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Column("updated_at", TIMESTAMP, nullable=False),
    sa.Column("ended_at", TIMESTAMP),
    sa.Column("owner_id", TEXT, _references("owners.id"), nullable=False),
    sa.Column("owner", TEXT, nullable=False),
    sa.Index("reservations_by_age", "created_at", "id"),
    _partial_index("reservations_by_bundle", "bundle"),
    _partial_index("reservations_by_contract", "contract"),
    _partial_index("reservations_by_due", "due_at"),
    _partial_index("reservations_by_end", "ended_at"),
    _partial_index("reservations_by_intent", "intent"),
    _partial_index("reservations_by_origin", "origin"),
    sa.Index("reservations_by_owner", "owner_id", "created_at", "id"),
    _partial_index(
        "reservations_live_bundles",
        "id",
        "is_bundle AND ended_at IS NULL",
        on_sqlite="is_bundle = 1 AND ended_at IS NULL",
    ),
)

reservation_lines = sa.Table(
    "reservation_lines",
    metadata,
    sa.Column("reservation", TEXT, _references("reservations.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.BigInteger, primary_key=True),
    sa.Column("candidate", TEXT, nullable=False),
    sa.Column("flavor", TEXT, nullable=False),
    sa.Column("hold", TEXT, nullable=False),
    sa.Column("resources", AMOUNTS, nullable=False),
    sa.Column("quote", DOCUMENT),
)

allocations = sa.Table(
    "allocations",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("contract", TEXT, _references("contracts.id"), nullable=False),
    sa.Column("phase", ENUM, nullable=False),
    sa.Column("reason", TEXT),
    sa.Column("server", TEXT),
    sa.Column("namespace", TEXT),
    sa.Column("accepted", sa.Boolean, nullable=False),
    sa.Column("trying_since", TIMESTAMP),
    sa.Column("message", TEXT, nullable=False),
    sa.Column("workload", DOCUMENT),
    sa.Column("endpoints", DOCUMENT, nullable=False),
    sa.Column("sealed_credentials", TEXT),
    sa.Column("sealed_kubeconfig", TEXT),
    sa.Column("token_expires_at", TIMESTAMP),
    sa.Column("ends_at", TIMESTAMP),
    sa.Column("due_at", TIMESTAMP),
    sa.Column("attempts", sa.BigInteger, nullable=False),
    sa.Column("leased_until", TIMESTAMP),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Column("updated_at", TIMESTAMP, nullable=False),
    sa.Column("ended_at", TIMESTAMP),
    sa.Column("owner_id", TEXT, _references("owners.id"), nullable=False),
    sa.Column("owner", TEXT, nullable=False),
    sa.Index("allocations_by_age", "created_at", "id"),
    sa.Index("allocations_by_contract", "contract", unique=True),
    sa.Index("allocations_by_owner", "owner_id", "created_at", "id"),
    _partial_index("allocations_live", "due_at", "ended_at IS NULL"),
)

handovers = sa.Table(
    "handovers",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("phase", ENUM, nullable=False),
    sa.Column("cause", TEXT),
    sa.Column("applied", DOCUMENT, nullable=False),
    sa.Column("token_for", TEXT),
    sa.Column("refresh_at", TIMESTAMP),
    sa.Column("message", TEXT, nullable=False),
    sa.Column("workload", DOCUMENT),
    sa.Column("endpoints", DOCUMENT, nullable=False),
    sa.Column("sealed_credentials", TEXT),
    sa.Column("sealed_kubeconfig", TEXT),
    sa.Column("token_expires_at", TIMESTAMP),
    sa.Column("ends_at", TIMESTAMP),
    sa.Column("due_at", TIMESTAMP),
    sa.Column("attempts", sa.BigInteger, nullable=False),
    sa.Column("leased_until", TIMESTAMP),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Column("updated_at", TIMESTAMP, nullable=False),
    sa.Column("ended_at", TIMESTAMP),
    sa.Column("owner_id", TEXT, _references("owners.id"), nullable=False),
    sa.Column("owner", TEXT, nullable=False),
    sa.Index("handovers_by_age", "created_at", "id"),
    _partial_index("handovers_live", "due_at", "ended_at IS NULL"),
)

discoveries = sa.Table(
    "discoveries",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("origin", TEXT),
    sa.Column("request", DOCUMENT, nullable=False),
    sa.Column("candidates", DOCUMENT, nullable=False),
    sa.Column("has_more", sa.Boolean, nullable=False),
    sa.Column("peers", DOCUMENT, nullable=False),
    sa.Column("misses", DOCUMENT, nullable=False),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Column("updated_at", TIMESTAMP, nullable=False),
    sa.Column("due_at", TIMESTAMP),
    sa.Column("owner_id", TEXT, _references("owners.id"), nullable=False),
    sa.Column("owner", TEXT, nullable=False),
    sa.Index("discoveries_by_age", "created_at", "id"),
    _partial_index("discoveries_by_due", "due_at"),
    _partial_index("discoveries_by_origin", "origin"),
    sa.Index("discoveries_by_owner", "owner_id", "created_at", "id"),
)

solvers = sa.Table(
    "solvers",
    metadata,
    sa.Column("id", TEXT, primary_key=True),
    sa.Column("origin", TEXT),
    sa.Column("terms", DOCUMENT, nullable=False),
    sa.Column("sealed_configuration", TEXT),
    sa.Column("phase", ENUM, nullable=False),
    sa.Column("reason", TEXT, nullable=False),
    sa.Column("message", TEXT, nullable=False),
    sa.Column("discovery", TEXT),
    sa.Column("claim", TEXT, nullable=False),
    sa.Column("reservation", TEXT),
    sa.Column("reservation_phase", ENUM),
    sa.Column("contract", TEXT),
    sa.Column("allocation", TEXT),
    sa.Column("allocation_phase", ENUM),
    sa.Column("queued_at", TIMESTAMP, nullable=False),
    sa.Column("wait_until", TIMESTAMP, nullable=False),
    sa.Column("refusals", sa.BigInteger, nullable=False),
    sa.Column("retry_at", TIMESTAMP),
    sa.Column("created_at", TIMESTAMP, nullable=False),
    sa.Column("updated_at", TIMESTAMP, nullable=False),
    sa.Column("ended_at", TIMESTAMP),
    sa.Column("owner_id", TEXT, _references("owners.id"), nullable=False),
    sa.Column("owner", TEXT, nullable=False),
    sa.Index("solvers_by_age", "created_at", "id"),
    sa.Index("solvers_by_claim", "claim"),
    _partial_index("solvers_by_discovery", "discovery"),
    _partial_index("solvers_by_end", "ended_at"),
    _partial_index("solvers_by_origin", "origin"),
    sa.Index("solvers_by_owner", "owner_id", "created_at", "id"),
    sa.Index("solvers_by_phase", "phase", "queued_at"),
    _partial_index("solvers_live", "claim", "ended_at IS NULL"),
)
