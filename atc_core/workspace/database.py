"""Opening the workspace's database, and its transactions."""

import sqlite3
import threading
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from atc_core.errors import AtcError
from atc_core.workspace.tables import facts

# The newest migration. Knowing it here spares each start the import of Alembic.
FORMAT_VERSION = "1"

Database = sa.Connection


class StorageError(AtcError):
    """The database could not be read or written just now; the same work may succeed later."""


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._storage_error(error) from error
        url = sa.URL.create("sqlite", database=str(folder / "workspace.sqlite"))
        self._engine = sa.create_engine(url, connect_args={"timeout": 30}, max_overflow=-1)
        sa.event.listen(self._engine, "connect", _configure_sqlite)
        with self.reading() as db:
            version = _format_version(db)
        if version != FORMAT_VERSION:
            with self.writing() as db:
                self._migrate(db)
        with self.reading() as db:
            self.id: str = get_fact(db, "id")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        try:
            with self._engine.begin() as db:
                db.exec_driver_sql(begin)
                yield db
        except sa.exc.DatabaseError as error:
            raise self._storage_error(error.orig) from error

    def reading(self) -> AbstractContextManager[Database]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Database]:
        """All or nothing. It takes the write lock at once, so what it reads cannot change under it."""
        return self._transaction("BEGIN IMMEDIATE")

    def _storage_error(self, cause: BaseException | None) -> StorageError:
        return StorageError(
            f"The workspace in {self.folder} cannot be used: {cause}. "
            "Check that the disk has room and that you may write to that folder."
        )

    def _migrate(self, db: Database) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config(attributes={"connection": db})
        config.set_main_option(
            "script_location", str(Path(__file__).parent / "migrations").replace("%", "%%")
        )
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise AtcError(
                f"The workspace in {self.folder} is from a newer ATC Assist. Update the app."
            ) from error
        if get_fact(db, "id") is None:
            set_fact(db, "id", uuid.uuid4().hex)


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The driver's own transactions start too late and leave out changes to the schema.
    connection.isolation_level = None
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _format_version(db: Database) -> str | None:
    if not sa.inspect(db).has_table("alembic_version"):
        return None
    version: str | None = db.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return version


def get_fact(db: Database, name: str) -> Any:
    return db.scalar(sa.select(facts.c.value).where(facts.c.name == name))


def set_fact(db: Database, name: str, value: object) -> None:
    upsert(db, facts, {"name": name}, {"value": value})


def upsert(db: Database, table: sa.Table, key: dict[str, Any], values: dict[str, Any]) -> None:
    if not db.execute(table.update().filter_by(**key).values(values)).rowcount:
        db.execute(table.insert().values(key | values))


_opening = threading.Lock()
_open = cache(Workspace)


def open_workspace(folder: Path) -> Workspace:
    """One for each folder and process."""
    with _opening:
        return _open(folder)
