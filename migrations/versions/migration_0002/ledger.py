"""Copies pools, holds and accounts. Every hold is open-ended, so a pool's use has one step per resource."""

from datetime import UTC, datetime

from migration_0002 import schema
from migration_0002.rebuild import Converted, OldTables, Row, convert_rows
from migration_0002.values import amounts_from_columns, amounts_from_list, seller_of

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def copy(old: OldTables) -> None:
    convert_rows(old["pools"], _convert_pool)
    convert_rows(old["holds"], _convert_hold)
    convert_rows(old["accounts"], _convert_account)


def _convert_pool(pool: Row) -> Converted:
    used = amounts_from_columns(pool, "used")
    converted = {
        "seller_id": seller_of(pool["id"]),
        "capacity": amounts_from_columns(pool, "capacity"),
        "used": used,
        "sold": amounts_from_list(pool["sold"]),
        "used_by_others": amounts_from_columns(pool, "elsewhere"),
        "is_overcommitted": bool(amounts_from_columns(pool, "overhang")),
        "capacity_changed_at": pool["restocked_at"],
    }
    yield schema.pools, converted
    for resource, amount in used.items():
        step = {
            "pool": pool["id"],
            "resource": resource,
            "starts_at": _EPOCH,
            "capacity": pool[f"capacity_{resource}"],
            "used": amount,
            "overcommitted": pool[f"overhang_{resource}"],
        }
        yield schema.pool_steps, step


def _convert_hold(hold: Row) -> Converted:
    amounts = amounts_from_columns(hold, "amounts")
    yield schema.holds, {"owner_id": hold["owner"], "amounts": amounts, "starts_at": None, "ends_at": None}


def _convert_account(account: Row) -> Converted:
    yield schema.accounts, {"used": amounts_from_list(account["used"])}
