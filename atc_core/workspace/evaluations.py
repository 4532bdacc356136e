"""An annotator's stored evaluations in a project."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from atc_core.evaluation.records import Evaluation
from atc_core.workspace.database import Workspace
from atc_core.workspace.projects import AnnotatorScope
from atc_core.workspace.tables import evaluations


@dataclass(frozen=True)
class StoredEvaluations:
    workspace: Workspace
    scope: AnnotatorScope

    def rows(self) -> dict[int, dict[str, Any]]:
        """Each run's line in the table, by id, the newest first."""
        query = sa.select(evaluations.c.id, evaluations.c.summary).filter_by(**self.scope.key)
        with self.workspace.reading() as db:
            return {row.id: row.summary for row in db.execute(query.order_by(evaluations.c.id.desc()))}

    def find(self, key: str) -> Evaluation | None:
        return self._one(recipe_key=key)

    def load(self, evaluation_id: int) -> Evaluation | None:
        return self._one(id=evaluation_id)

    def _one(self, **where: object) -> Evaluation | None:
        with self.workspace.reading() as db:
            record = db.scalar(sa.select(evaluations.c.record).filter_by(**self.scope.key, **where))
        return Evaluation.model_validate_json(zlib.decompress(record)) if record else None

    def keep(self, evaluation: Evaluation) -> None:
        from atc_core.evaluation.tables import run_row

        key = self.scope.key | {"recipe_key": evaluation.recipe.key}
        values = {
            "summary": run_row(evaluation),
            "record": zlib.compress(evaluation.model_dump_json().encode()),
        }
        with self.workspace.writing() as db:
            db.execute(evaluations.delete().filter_by(**key))
            db.execute(evaluations.insert().values(key | values))

    def delete(self, ids: Sequence[int]) -> None:
        with self.workspace.writing() as db:
            db.execute(evaluations.delete().filter_by(**self.scope.key).where(evaluations.c.id.in_(ids)))
