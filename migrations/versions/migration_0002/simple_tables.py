"""Copies the tables whose values stay as they are, and which only gain or rename columns."""

import sqlalchemy as sa
from alembic import op

from migration_0002 import schema
from migration_0002.rebuild import OldTables, copy_rows, is_postgresql


def copy(old: OldTables) -> None:
    copy_rows(old["facts"], schema.key_values)
    copy_rows(old["receipts"], schema.idempotency_records, error=old["receipts"].c.refusal)
    for table in (schema.discoveries, schema.solvers):
        copy_rows(old[table.name], table, owner_id=old[table.name].c.owner)
    for table in (schema.allocations, schema.handovers):
        source = old[table.name]
        copy_rows(
            source, table, owner_id=source.c.owner, leased_until=source.c.busy_until, attempts=sa.literal(0)
        )

    events = old["events"]
    copy_rows(
        events,
        schema.events,
        actor_id=events.c.actor,
        owner_id=events.c.owner,
        before=sa.null(),
        after=sa.null(),
    )
    _continue_event_ids()


def _continue_event_ids() -> None:
    """Clients use event ids as cursors, so no id may be used again, even if its event has been pruned."""
    if is_postgresql():
        op.execute("SELECT setval('events_id_seq', last_value, is_called) FROM old_events_id_seq")
    else:
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'events'")
        op.execute("UPDATE sqlite_sequence SET name = 'events' WHERE name = 'old_events'")
