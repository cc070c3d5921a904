"""Makes rows of the owners and sellers that release 0.1.0 knew only by name, and copies tokens and peers.

Each gets its name as its id. For an owner that is required: idempotency records and the ids of sales are
digests of the owner's id, and the stored ones were made from its name.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

from migration_0002 import schema
from migration_0002.rebuild import Converted, OldTables, Row, convert_rows, distinct_values, insert_rows
from migration_0002.values import LOCAL, document, seller_of

_TABLES_WITH_OWNERS = (
    "holds",
    "contracts",
    "reservations",
    "sales",
    "allocations",
    "handovers",
    "discoveries",
    "solvers",
    "events",
)
_CAPABILITIES_OF_A_BROKER = [
    "renew",
    "release",
    "look-up",
    "concurrent-holds",
    "services",
    "handover",
    "contract-changes",
]


def copy(old: OldTables) -> None:
    insert_rows(schema.owners, _owners(old))
    convert_rows(old["tokens"], _convert_token)
    insert_rows(schema.sellers, _sellers(old))
    convert_rows(old["peers"], _convert_peer)


def _owners(old: OldTables) -> list[dict[str, Any]]:
    connection, now = op.get_bind(), datetime.now(UTC)
    names = set(distinct_values(old["accounts"].c.id))
    for table in _TABLES_WITH_OWNERS:
        names.update(distinct_values(old[table].c.owner))

    limits = {
        f"namespace:{row.id}": row.limits for row in connection.execute(sa.select(old["namespace_limits"]))
    }
    created_at: dict[str, datetime] = {}
    tokens = old["tokens"]
    for token in connection.execute(sa.select(tokens).order_by(tokens.c.created_at, tokens.c.id)).mappings():
        name = _owner_of(token)
        created_at.setdefault(name, token["created_at"])
        # A peer may have several tokens. The newest one that limits anything decides.
        if token["limits"] not in (None, "{}"):
            limits[name] = token["limits"]
    return [
        {"id": name, "name": name, "limits": limits.get(name), "created_at": created_at.get(name, now)}
        for name in sorted({*names, *limits, *created_at})
    ]


def _owner_of(token: Row) -> str:
    return f"peer:{token['node_id']}" if token["role"] == "peer" else str(token["id"])


def _convert_token(token: Row) -> Converted:
    yield schema.tokens, {"owner_id": _owner_of(token)}


def _sellers(old: OldTables) -> list[dict[str, Any]]:
    # Pools are never deleted, so their ids also name the sellers whose peers were removed.
    names = {LOCAL, *distinct_values(old["peers"].c.id), *map(seller_of, distinct_values(old["pools"].c.id))}
    return [{"id": name, "name": name} for name in sorted(names)]


def _convert_peer(peer: Row) -> Converted:
    kind, capabilities = ("broker", _CAPABILITIES_OF_A_BROKER) if peer["extended"] else ("fluidos", [])
    yield schema.peers, {"seller_id": peer["id"], "kind": kind, "capabilities": document(capabilities)}
