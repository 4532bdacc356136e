"""A simulated annotator corrects essays one after another, in a new workspace that learns from each.

python -m benchmarks.learning_curve LABELLED_ESSAYS
"""

import sys
import tempfile
from itertools import count
from pathlib import Path
from statistics import fmean

from atc_core.actions import editing, importing
from atc_core.actions.projects import open_project
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents.editing.decisions import Decision
from atc_core.formats.reading import read_paths

ESSAYS, BLOCK = 100, 20


def main(folder: str, home: str) -> None:
    context = open_project(Path(home))
    essays = read_paths([Path(folder)], context.scheme).documents[:ESSAYS]
    importing.import_documents(context, essays, "afresh")
    suggester, sequence = Suggester(context, context.settings()), count()
    first_model = model = suggester.predictor()
    corrections, without_learning = [], []
    for essay in essays:
        opened = editing.find_position(context).current
        for predictor, counts in ((model, corrections), (first_model, without_learning)):
            suggestions = predictor.vote(essay.document).suggestions
            counts.append(sum(s.label != c.label for s, c in zip(suggestions, essay.components, strict=True)))
        # As in the app, the next essay gets its votes while this one is being read.
        model = suggester.predictor()
        accept = {
            "kind": "accept",
            "labels": {component.id: component.label for component in essay.components},
        }
        editing.record(
            context,
            [Decision(document_id=opened.id, client="simulated", sequence=next(sequence), edit=accept)],
        )
        editing.open_next(context, opened.id)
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
