"""Many settings as one job, which resumes where it stopped."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Protocol

from atc_core.documents import LabelScheme, RunSettings
from atc_core.documents.presets import presets
from atc_core.evaluation.experiments import Experiment
from atc_core.evaluation.records import Evaluation
from atc_core.models import create_model
from atc_core.support import AtcError
from atc_core.support.validation import validated

MAX_RUNS = 200


class Store(Protocol):
    def find(self, key: str) -> Evaluation | None: ...

    def keep(self, evaluation: Evaluation) -> None: ...


def varied(base: RunSettings, values: Mapping[str, Sequence[object]]) -> list[RunSettings]:
    """Every combination of the values."""
    grid: list[RunSettings] = []
    for combination in product(*values.values()):
        if len(grid) == MAX_RUNS:
            raise AtcError(f"That grid has more than {MAX_RUNS} runs. Vary fewer settings at once.")
        grid.append(validated(RunSettings, base.model_dump() | dict(zip(values, combination, strict=True))))
    return grid


def paper_rows(base: RunSettings, paper: str) -> list[RunSettings]:
    rows = [preset.applied_to(base) for name, preset in presets().items() if name.startswith(f"{paper}-")]
    if not rows:
        raise AtcError(f"There is no paper “{paper}”. Use essays or abstracts.")
    return rows


def distinct(scheme: LabelScheme, grid: Sequence[RunSettings]) -> list[RunSettings]:
    """The grid without settings that differ only in what their model does not read."""
    by_effect: dict[str, RunSettings] = {}
    for settings in grid:
        by_effect.setdefault(str(create_model(scheme, settings).settings_read()), settings)
    return list(by_effect.values())


def run_grid(
    experiment: Experiment,
    grid: Sequence[RunSettings],
    store: Store,
    cancel: threading.Event | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Iterator[Evaluation]:
    """Yields each run, reusing a stored one unless it has abstentions. Progress counts documents."""
    recipes = [experiment.recipe(settings) for settings in grid]
    size = len(experiment.gold)
    for before, recipe in zip(range(0, size * len(grid), size), recipes, strict=True):
        evaluation = store.find(recipe.key)
        if not evaluation or evaluation.reasons:

            def report(done: int, before: int = before) -> None:
                on_progress(before + done, size * len(grid))

            evaluation = experiment.run(recipe.settings, cancel, report)
            store.keep(evaluation)
        on_progress(before + size, size * len(grid))
        yield evaluation
