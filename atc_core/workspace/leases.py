"""Letting only one of several app processes run a job."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from atc_core.support import Cancelled
from atc_core.workspace.database import StorageError, Workspace
from atc_core.workspace.rows import upsert
from atc_core.workspace.tables import leases

# After a crash, another process takes the job over this much later.
_SECONDS = 15
_ASK_AGAIN_SECONDS = 0.3


@contextmanager
def lease(workspace: Workspace, name: str, cancel: threading.Event) -> Iterator[bool]:
    """Holds a named lock across processes. Gives True if it had to wait for another holder."""
    holder, waited = secrets.token_hex(8), False

    def take() -> bool:
        with workspace.writing() as db:
            others = leases.c.name == name, leases.c.holder != holder, leases.c.expires > time.time()
            if free := not db.scalar(sa.select(sa.exists().where(*others))):
                upsert(db, leases, {"name": name}, {"holder": holder, "expires": time.time() + _SECONDS})
            return free

    def renew() -> None:
        while not ended.wait(_SECONDS / 3):
            with suppress(StorageError):
                take()

    while not take():
        waited = True
        if cancel.wait(_ASK_AGAIN_SECONDS):
            raise Cancelled
    ended = threading.Event()
    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield waited
    finally:
        ended.set()
        renewing.join()
        with suppress(StorageError), workspace.writing() as db:
            db.execute(leases.delete().filter_by(name=name, holder=holder))
