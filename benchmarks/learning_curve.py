"""A simulated annotator corrects essays one after another, in a new workspace that learns from each.

python -m benchmarks.learning_curve LABELLED_ESSAYS
"""

import sys
import tempfile
from itertools import count
from pathlib import Path
from statistics import fmean

from atc_core.actions import editing, importing
from atc_core.actions.pooling import current_pool
from atc_core.actions.projects import open_desk
from atc_core.actions.suggesting import Suggester
from atc_core.documents.decisions import Decision
from atc_core.formats.reading import read_paths

ESSAYS, BLOCK = 100, 20


def main(folder: str, home: str) -> None:
    desk = open_desk(Path(home))
    essays = read_paths([Path(folder)], desk.scheme).documents[:ESSAYS]
    importing.import_documents(desk, essays, "afresh")
    suggester, sequence = Suggester(desk, desk.settings()), count()
    first_model = model = suggester.ensemble(current_pool(desk))
    corrections, without_learning = [], []
    for essay in essays:
        work = editing.find_place(desk).current
        for ensemble, counts in ((model, corrections), (first_model, without_learning)):
            suggestions = ensemble.vote(essay.document).suggestions
            counts.append(sum(s.label != c.label for s, c in zip(suggestions, essay.components, strict=True)))
        # As in the app, the next essay gets its votes while this one is being read.
        model = suggester.ensemble(current_pool(desk))
        accept = {
            "kind": "accept",
            "labels": {component.id: component.label for component in essay.components},
        }
        editing.record(
            desk, [Decision(document_id=work.id, client="simulated", sequence=next(sequence), edit=accept)]
        )
        editing.open_next(desk, work.id)
    print("essays   components  corrections  with the samples alone")
    for start in range(0, len(essays), BLOCK):
        block = slice(start, start + BLOCK)
        size = fmean(len(essay.components) for essay in essays[block])
        print(
            f"{start + 1:3}–{start + BLOCK:<3}  {size:10.1f}  {fmean(corrections[block]):11.2f}  "
            f"{fmean(without_learning[block]):22.2f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        main(sys.argv[1], home)
