"""Rows by their keys. Each statement is built once, since that takes longer than running it."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa

Database = sa.Connection
Query = sa.Select[*tuple[Any, ...]]
Row = sa.Row[*tuple[Any, ...]]

# Well under every database's limit on the parameters of one statement.
_BATCH = 500


def batches[Id: (int, str)](ids: Sequence[Id]) -> Iterator[Sequence[Id]]:
    return (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))


@cache
def select_by(table: sa.Table, *names: str) -> Query:
    """A query in which each named column must equal the parameter of that name."""
    return sa.select(table).where(*(table.c[name] == sa.bindparam(name) for name in names))


def find_row(db: Database, table: sa.Table, **key: object) -> Row | None:
    return db.execute(select_by(table, *key), key).first()


@cache
def _among_documents(query: Query) -> Query:
    return query.where(query.selected_columns.document_id.in_(sa.bindparam("ids", expanding=True)))


def rows_about(db: Database, query: Query, ids: Sequence[int], **parameters: object) -> Iterator[Row]:
    """The rows whose `document_id` is among `ids`. `query` is a cache key, so build it only once."""
    for batch in batches(ids):
        yield from db.execute(_among_documents(query), parameters | {"ids": batch}).all()


@cache
def _update_by(table: sa.Table, *names: str) -> sa.Update:
    return table.update().where(*(table.c[name] == sa.bindparam(f"with_{name}") for name in names))


def upsert(db: Database, table: sa.Table, key: dict[str, Any], values: dict[str, Any]) -> None:
    wanted = {f"with_{name}": value for name, value in key.items()}
    if not db.execute(_update_by(table, *key), wanted | values).rowcount:
        db.execute(table.insert(), key | values)
