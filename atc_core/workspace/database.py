"""Opening the workspace's database, and its transactions."""

import os
import sqlite3
import threading
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import sqlalchemy as sa

from atc_core.support import AtcError
from atc_core.workspace.rows import Database, find_row, upsert
from atc_core.workspace.tables import facts

# The newest migration. Knowing it here spares each start the import of Alembic.
FORMAT_VERSION = "3"

FILE_NAME = "workspace.sqlite"
MODELS_FOLDER = "models"

# On both, a reader sees one moment and writers go one at a time.
_BEGIN = {
    "sqlite": {"reading": "BEGIN", "writing": "BEGIN IMMEDIATE"},
    "postgresql": {
        "reading": "BEGIN ISOLATION LEVEL REPEATABLE READ",
        "writing": "BEGIN; SELECT pg_advisory_xact_lock(hashtext(current_schema()))",
    },
}
_POOL = {"pool_size": 10, "max_overflow": -1, "pool_use_lifo": True}


class StorageError(AtcError):
    """The database could not be read or written just now; the same work may succeed later."""


class Workspace:
    """A folder with an SQLite file or, given `url`, a PostgreSQL database beside the folder."""

    def __init__(self, folder: Path, url: str = "") -> None:
        self.folder = folder
        self.file = None if url else folder / FILE_NAME
        self._engine = _postgresql(url) if url else _sqlite(folder / FILE_NAME)
        self._begin = _BEGIN[self._engine.name]
        # Threads wait here in turn. SQLite would have them sleep and try again.
        self._write_turn = threading.Lock()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"The workspace folder {folder} cannot be made: {error.strerror}.") from error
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
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0].rstrip(".")
            if self.file:
                damaged = type(error.orig) is sqlite3.DatabaseError
                advice = (
                    f"{FILE_NAME} is damaged. Restore a backup, or move the file away to start anew."
                    if damaged
                    else "Check that the disk has room and that you may write to that folder."
                )
                raise StorageError(
                    f"The workspace in {self.folder} cannot be used: {cause}. {advice}"
                ) from error
            raise StorageError(f"The database cannot be used: {cause}. Check that it is running.") from error

    def reading(self) -> AbstractContextManager[Database]:
        return self._transaction(self._begin["reading"])

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """A transaction that takes the write lock at once, so what it reads cannot change under it."""
        with self._write_turn, self._transaction(self._begin["writing"]) as db:
            yield db

    def relocated(self, model: str) -> str:
        """The path of a model that was trained here, corrected if the workspace has moved since."""
        stored = PureWindowsPath(model) if "\\" in model else PurePosixPath(model)
        own = self.folder / MODELS_FOLDER / stored.name
        moved = stored.is_absolute() and stored.parent.name == MODELS_FOLDER and not Path(model).is_dir()
        return str(own.resolve()) if moved and own.is_dir() else model

    def copy_to(self, folder: Path) -> None:
        """Copies the SQLite file as it is at one moment, though others go on writing."""
        assert self.file
        draft = folder / f"{FILE_NAME}.part"
        try:
            with (
                closing(sqlite3.connect(self.file, timeout=30)) as source,
                closing(sqlite3.connect(draft)) as copy,
            ):
                source.backup(copy)
        except sqlite3.Error as error:
            draft.unlink(missing_ok=True)
            raise AtcError(f"The backup could not be written to {folder}: {error}.") from error
        draft.replace(folder / FILE_NAME)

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


def _sqlite(file: Path) -> sa.Engine:
    address = sa.URL.create("sqlite", database=str(file))
    engine = sa.create_engine(address, connect_args={"timeout": 30}, **_POOL)
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _postgresql(url: str) -> sa.Engine:
    if not find_spec("psycopg"):
        raise AtcError('ATC_DATABASE_URL needs the PostgreSQL driver. Run: pip install "psycopg[binary]"')
    with suppress(sa.exc.ArgumentError, ValueError):
        if (address := sa.make_url(url)).drivername.startswith("postgres"):
            address = address.set(drivername="postgresql+psycopg")
            # The driver's own BEGIN would be one more trip to the server.
            options = {"connect_timeout": 3, "autocommit": True}
            return sa.create_engine(address, connect_args=options, **_POOL)
    # The address itself is not shown, since it may hold a password.
    raise AtcError("ATC_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")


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
    row = find_row(db, facts, name=name)
    return row.value if row else None


def set_fact(db: Database, name: str, value: object) -> None:
    upsert(db, facts, {"name": name}, {"value": value})


_opening = threading.Lock()
_open = cache(Workspace)


def open_workspace(folder: Path) -> Workspace:
    """The workspace in this folder, opened once for each process."""
    with _opening:
        return _open(folder, os.environ.get("ATC_DATABASE_URL", "").strip())
