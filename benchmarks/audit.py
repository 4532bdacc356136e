"""How many randomly flipped labels the audit puts near the top of its list.

python -m benchmarks.audit LABELLED_ESSAYS
"""

import random
import sys
from dataclasses import replace
from pathlib import Path

from atc_core.documents.scheme import load_scheme
from atc_core.evaluation.audit import audit
from atc_core.formats.reading import read_paths
from atc_core.pipeline.predicting import pool_of

FLIPPED, TOP = 0.05, 0.10


def main(folder: str) -> None:
    scheme = load_scheme("essays")
    examples = list(pool_of(read_paths([Path(folder)], scheme).documents).examples)
    places = [
        (number, index) for number, example in enumerate(examples) for index in range(len(example.labels))
    ]
    chance = random.Random(0)
    flips = set(chance.sample(places, round(FLIPPED * len(places))))
    for number, index in sorted(flips):
        labels = list(examples[number].labels)
        labels[index] = chance.choice([name for name in scheme.names if name != labels[index]])
        examples[number] = replace(examples[number], labels=tuple(labels))
    findings = [finding for document in audit(examples, scheme) for finding in document]
    listed = [f for f in findings if f.disagrees]
    top = sorted(listed, key=lambda finding: finding.belief)[: round(TOP * len(places))]
    found = sum((finding.example, finding.question.component) in flips for finding in top)
    print(f"{len(flips)} of {len(places)} labels flipped; the audit lists {len(listed)}.")
    print(f"Its first {len(top)} rows hold {found / len(flips):.1%} of the flips.")


if __name__ == "__main__":
    main(sys.argv[1])
