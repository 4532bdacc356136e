"""The latest votes on each document under each settings, so that they stay as the annotator saw them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import TypeAdapter

from atc_core.voting import Result
from atc_core.workspace.offers import save_doubt
from atc_core.workspace.projects import PoolVersion, Seat, project_of
from atc_core.workspace.rows import Database, rows_about, select_by, upsert
from atc_core.workspace.tables import runs

_RESULT = TypeAdapter(Result)


@dataclass(frozen=True)
class Run:
    result: Result
    pool: PoolVersion


def load_runs(db: Database, seat: Seat, ids: Sequence[int], settings_key: str) -> dict[int, Run]:
    key = {"annotator": seat.annotator, "settings_key": settings_key}
    return {
        row.document_id: Run(
            _RESULT.validate_json(zlib.decompress(row.result)), PoolVersion(row.pool_edition, row.pool_growth)
        )
        for row in rows_about(db, select_by(runs, *key), ids, **key)
    }


def save_run(db: Database, seat: Seat, document_id: int, settings_key: str, run: Run) -> None:
    """Does nothing for a document that was deleted while the model worked."""
    if project_of(db, document_id):
        # The rounds' prompts repeat each other, so they compress well.
        result = zlib.compress(_RESULT.dump_json(run.result), 1)
        values = {"pool_edition": run.pool.edition, "pool_growth": run.pool.growth, "result": result}
        upsert(db, runs, seat.on(document_id) | {"settings_key": settings_key}, values)
        if suggestions := run.result.by_span.values():
            save_doubt(db, seat, document_id, 1 - fmean(found.confidence for found in suggestions))
