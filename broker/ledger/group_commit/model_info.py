"""What the group commit needs to know about a model, read once from its SQLAlchemy mapper."""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnDefault, Table, inspect

from broker.db import Base


class RelationshipInfo(NamedTuple):
    """A relationship: the rows of `target` whose column `remote` equals this row's column `local`."""

    name: str
    target: type[Base]
    local: str
    remote: str
    is_collection: bool
    order_by: tuple[str, ...]
    deletes_orphans: bool
    is_eager: bool


class ModelInfo:
    def __init__(self, model: type[Base]) -> None:
        mapper = inspect(model)
        assert isinstance(mapper.local_table, Table)
        self.model, self.table = model, mapper.local_table
        self.columns = tuple(self.table.columns.keys())
        self.primary_key = tuple(self.table.primary_key.columns.keys())
        self._key_in = itemgetter(*self.primary_key)
        self._defaults = {
            column.key: column.default.arg if isinstance(column.default, ColumnDefault) else None
            for column in self.table.columns
        }
        self.relationships = [
            RelationshipInfo(
                name=relationship.key,
                target=relationship.mapper.class_,
                local=str(local.key),
                remote=str(remote.key),
                is_collection=bool(relationship.uselist),
                order_by=tuple(str(column.key) for column in relationship.order_by or ()),
                deletes_orphans=relationship.cascade.delete_orphan,
                is_eager=relationship.lazy in ("joined", "selectin"),
            )
            for relationship in mapper.relationships
            for local, remote in relationship.local_remote_pairs or ()
        ]
        self._new_instance = mapper.class_manager.new_instance

    def key_of(self, row: Base) -> Any:
        return self._key_in(vars(row))

    def values_of(self, row: Base) -> dict[str, Any]:
        """Return the row's attributes, with the default of each column that was never assigned."""
        return self._defaults | vars(row)

    def instance(self, values: Sequence[Any]) -> Any:
        """Build an instance from a row of the table without calling its constructor, as the ORM does."""
        instance = self._new_instance()
        vars(instance).update(zip(self.columns, values, strict=True))
        return instance


@cache
def model_info(model: type[Base]) -> ModelInfo:
    return ModelInfo(model)
