"""The accuracy on the same essays, laid out in other ways.

python -m benchmarks.layouts TEST TRAIN
"""

import argparse
import random
from pathlib import Path

from sklearn.metrics import f1_score

from atc_core.formats.reading import read_paths
from atc_core.pipeline import Predictor
from atc_core.pipeline.predicting import Prediction, pool_of
from benchmarks.workspaces import ESSAYS
from tests.helpers import laying_out as ways

LAYOUTS = {
    "Clean": [],
    "A name block and headings": [ways.name_and_headings],
    "Hard-wrapped, no blank line": [ways.wrapped],
    "Hard-wrapped, indented or spaced": [ways.wrapped_and_spaced],
    "Hard-wrapped, with page numbers": [ways.pages],
    "One sentence a line": [ways.sentence_a_line],
    "A reference list": [ways.references],
    "Citations": [ways.citations],
    "Note marks": [ways.note_marks],
    "No space after stops": [ways.no_spaces],
    "Wrapped, name, headings, citations, references": [
        *(ways.name_and_headings, ways.citations, ways.references, ways.wrapped)
    ],
    "Wrapped, note marks, references, no spaces": [
        ways.note_marks,
        ways.references,
        ways.no_spaces,
        ways.wrapped,
    ],
    "A sentence a line, name, citations, references": [
        *(ways.name_and_headings, ways.citations, ways.references, ways.sentence_a_line)
    ],
    "One sentence a line, no blank line": [ways.sentences_alone],
    "One paragraph": [ways.one_paragraph],
}


def scores(essays, predictor):
    """The macro-F1 of the labels with the spans given, and the F1 of exact spans."""
    right = [component.label for essay in essays for component in essay.components]
    voted = [c.label for essay in essays for c in Prediction.of(essay, predictor).labelled.components]
    given = {(e.name, span.extent) for e in essays for span in e.document.spans}
    found = {(e.name, span.extent) for e in essays for span in predictor.with_spans(e.document).spans}
    return f1_score(right, voted, average="macro"), 2 * len(given & found) / (len(given) + len(found))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path)
    parser.add_argument("pool", type=Path)
    given = parser.parse_args()
    tests, pool = (read_paths([path], ESSAYS).documents for path in (given.tests, given.pool))
    predictor = Predictor(pool_of(pool), ESSAYS)
    for name, layouts in LAYOUTS.items():
        chance = random.Random(0)
        essays = [ways.laid_out(essay, layouts, chance) for essay in tests] if layouts else tests
        print("{:50}labels {:.3f}  spans {:.3f}".format(name, *scores(essays, predictor)), flush=True)


if __name__ == "__main__":
    main()
