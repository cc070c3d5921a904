"""Runs migrations on the connection that `broker.db.migrate` hands over, inside its transaction."""

from typing import Any, Literal

from alembic import context

from broker.db import columns


def render(kind: str, item: Any, _: object) -> str | Literal[False]:
    """Drafts name plain types, so that a migration never depends on code that may change."""
    if kind != "type":
        return False
    if item is columns.PLAIN_TEXT:
        return "PLAIN_TEXT"
    return {columns.Timestamp: "sa.DateTime(timezone=True)", columns.Encoded: "sa.Text()"}.get(
        type(item), False
    )


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=columns.metadata,
    render_as_batch=True,
    render_item=render,
)
context.run_migrations()
