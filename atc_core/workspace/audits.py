"""The latest audit report of each manager in a project."""

import zlib

from atc_core.workspace.projects import AnnotatorScope
from atc_core.workspace.rows import Database, find_row, upsert
from atc_core.workspace.tables import audits


def save_report(db: Database, scope: AnnotatorScope, report: bytes) -> None:
    upsert(db, audits, scope.key, {"report": zlib.compress(report)})


def load_report(db: Database, scope: AnnotatorScope) -> bytes | None:
    row = find_row(db, audits, **scope.key)
    return zlib.decompress(row.report) if row else None
