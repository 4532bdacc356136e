"""The latest votes on each document under each settings, so that they stay as the annotator saw them."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import TypeAdapter

from atc_core.pipeline import Result
from atc_core.workspace.projects import AnnotatorScope, PoolVersion
from atc_core.workspace.rows import Database, rows_about, select_by, upsert
from atc_core.workspace.tables import documents, runs

_RESULT = TypeAdapter(Result)
# Stored votes begin with it. Raise it with any change to `Result` that `unpack` must convert.
_VERSION = b"2"


@dataclass(frozen=True)
class Run:
    result: Result
    pool: PoolVersion


def unpack(stored: bytes) -> Result:
    """Reads votes of any version."""
    content = zlib.decompress(stored)
    if content.startswith(b"{"):
        # Version 1 had no number, and asked only for labels.
        fields = json.loads(content)
        return _RESULT.validate_python(fields | {"questions": [[span] for span in fields["spans"]]})
    return _RESULT.validate_json(content.removeprefix(_VERSION))


def load_runs(db: Database, scope: AnnotatorScope, ids: Sequence[int], settings_key: str) -> dict[int, Run]:
    key = {"annotator": scope.annotator, "settings_key": settings_key}
    return {
        row.document_id: Run(unpack(row.result), PoolVersion(row.pool_edition, row.pool_growth))
        for row in rows_about(db, select_by(runs, *key), ids, **key)
    }


def save_run(db: Database, scope: AnnotatorScope, document_id: int, settings_key: str, run: Run) -> None:
    # The rounds' prompts repeat each other, so they compress well.
    result = zlib.compress(_VERSION + _RESULT.dump_json(run.result), 1)
    values = {"pool_edition": run.pool.edition, "pool_growth": run.pool.growth, "doubt": run.result.doubt}
    upsert(db, runs, scope.on(document_id) | {"settings_key": settings_key}, values | {"result": result})


def list_runs(
    db: Database, scope: AnnotatorScope, settings_key: str
) -> dict[int, tuple[PoolVersion, float | None]]:
    """By document, the pool and the doubt of each run in the project, without reading its votes."""
    query = (
        sa.select(*runs.c["document_id", "pool_edition", "pool_growth", "doubt"])
        .filter_by(annotator=scope.annotator, settings_key=settings_key)
        .join(documents)
        .filter_by(project_id=scope.project_id)
    )
    return {id_: (PoolVersion(edition, growth), doubt) for id_, edition, growth, doubt in db.execute(query)}
