import errno
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa

from atc_core.actions import editing
from atc_core.actions.importing import import_documents
from atc_core.clients.cache import DiskCache
from atc_core.pipeline.samples import sample_documents
from atc_core.support.errors import AtcError
from atc_core.support.paths import APP_FOLDER
from atc_core.workspace.database import StorageError, Workspace
from tests.helpers.making import ESSAYS, PRACTICE, decision
from tests.helpers.working import add, entries


def restrict(context, pragma):
    """Applies to each connection, as a full or read-only disk would."""
    engine = context.workspace._engine

    def apply(connection, _):
        connection.execute(f"PRAGMA {pragma}")

    sa.event.listen(engine, "connect", apply)
    engine.dispose()
    return lambda: (sa.event.remove(engine, "connect", apply), engine.dispose())


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "full"), ("query_only = ON", "readonly")]
)
def test_a_full_or_read_only_disk_gives_a_message_and_harms_nothing(context, pragma, cause):
    opened = add(context)
    before, lift = entries(context, "all"), restrict(context, pragma)
    notes = [decision(opened.id, "note", component="T1", text="x" * 2000) for _ in range(20)]
    for write in (
        lambda: import_documents(context, sample_documents(ESSAYS, "pool"), "pool"),
        lambda: editing.record(context, notes),
    ):
        with pytest.raises(StorageError, match=f"{cause}.*Check that the disk has room"):
            write()
    assert entries(context, "all") == before
    lift()
    assert not editing.record(context, notes) and len(context.find(opened.id).decisions) == 20


def test_a_damaged_database_is_named_and_left_as_it_is(home):
    home.mkdir()
    (home / "workspace.sqlite").write_bytes(content := b"not a database" * 100)
    with pytest.raises(AtcError, match="damaged.*backup"):  # noqa: RUF043
        Workspace(home)
    assert (home / "workspace.sqlite").read_bytes() == content


def test_a_newer_workspace_is_left_as_it_is(context, home):
    with sqlite3.connect(home / "workspace.sqlite") as db:
        db.execute("UPDATE alembic_version SET version_num = 'future'")
        db.commit()
        before = list(db.iterdump())
        with pytest.raises(AtcError, match="newer"):
            Workspace(home)
        assert list(db.iterdump()) == before


def test_a_damaged_or_unwritable_cache_only_costs_time(home):
    cache = DiskCache("test")
    cache.put("a", b"value")
    (cache.folder / "a").write_bytes((cache.folder / "a").read_bytes()[:-1])
    assert cache.get("a") is None
    (home / "cache" / "blocked").touch()
    DiskCache("blocked").put("a", b"value")
    assert DiskCache("blocked").get("a") is None


def test_a_full_disk_does_not_cut_an_earlier_export_short(atc, tmp_path, monkeypatch):
    out = tmp_path / "out.jsonl"
    out.write_bytes(b"earlier")
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        write_bytes(path, content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    status, _, errors = atc("convert", PRACTICE, "--format", "jsonl", "--out", out, "--overwrite")
    assert status and "No space left" in errors
    assert out.read_bytes() == b"earlier" and [path.name for path in tmp_path.glob("*out*")] == ["out.jsonl"]


def test_a_fitting_worker_ends_when_its_app_has_gone():
    script = "from atc_core.support.processes import *; serve_only(parent=-1); time.sleep(60)"
    assert subprocess.run([sys.executable, "-c", script], cwd=APP_FOLDER, timeout=30).returncode == 0


def test_postgresql_without_its_driver_says_what_to_install(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(AtcError, match="pip install"):
        Workspace(home, "postgresql://atc@127.0.0.1:9/atc")


def test_what_another_version_has_cached_counts_as_missing():
    DiskCache("test").put("a", b"value")
    assert (DiskCache("test", 1).get("a"), DiskCache("test", 2).get("a")) == (b"value", None)
