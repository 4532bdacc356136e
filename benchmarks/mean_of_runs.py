"""The mean macro-F1 of stored runs that differ only in their seed or trained model, with its interval.

python -m benchmarks.mean_of_runs RUNS_FOLDER
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from atc_core.cli.scoring import read_run
from atc_core.evaluation.intervals import macro_f1_interval
from atc_core.evaluation.scores import score

if __name__ == "__main__":
    groups = defaultdict(list)
    for run in map(read_run, Path(sys.argv[1]).glob("*.json")):
        groups[run.recipe.settings.k, run.recipe.settings.n].append(run)
    for (k, n), runs in sorted(groups.items()):
        assert len({run.recipe.test_set for run in runs}) == 1, "The runs have different test sets."
        scores = [score(run.outcomes, run.recipe.scheme).macro_f1 for run in runs]
        low, high = macro_f1_interval(*runs)
        print(
            f"k={k} n={n}: {fmean(scores):.4f} ({low:.3f}–{high:.3f}), from",
            *(f"{each:.4f}" for each in scores),
        )
