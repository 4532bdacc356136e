"""What `atc evaluate` reads, stores and prints."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from atc_core.cli.console import Console
from atc_core.cli.progress import progress_bar
from atc_core.cli.running import fetch_model
from atc_core.documents import LabelScheme, RunSettings, Usage
from atc_core.documents.ballots import Price
from atc_core.evaluation import grids, tables
from atc_core.evaluation.experiments import Experiment
from atc_core.evaluation.records import Evaluation
from atc_core.formats.writing import write_files
from atc_core.support import AtcError, counted


def read_run(path: Path) -> Evaluation:
    try:
        return Evaluation.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise AtcError(f"{path} is not a stored run. Make one with “atc evaluate --runs DIR”.") from error


@dataclass(frozen=True)
class RunFolder:
    """Stores evaluations as files in a folder. With no folder, it stores nothing."""

    folder: Path | None

    def find(self, key: str) -> Evaluation | None:
        path = self.folder and self.folder / f"{key}.json"
        return read_run(path) if path and path.is_file() else None

    def keep(self, evaluation: Evaluation) -> None:
        if self.folder:
            content = evaluation.model_dump_json().encode()
            write_files({self.folder / f"{evaluation.recipe.key}.json": content}, overwrite=True)


def read_grid(
    scheme: LabelScheme, base: RunSettings, axes: Sequence[str], paper: str | None
) -> list[RunSettings]:
    values = {}
    for axis in axes:
        name, _, listed = axis.partition("=")
        if not listed or name.strip().replace("-", "_") not in RunSettings.model_fields:
            raise AtcError(
                f"Write --grid as NAME=A,B, where NAME is one of {', '.join(RunSettings.model_fields)}."
            )
        values[name.strip().replace("-", "_")] = [value.strip() for value in listed.split(",")]
    rows = grids.paper_rows(base, paper) if paper else [base]
    return grids.distinct(scheme, [settings for row in rows for settings in grids.varied(row, values)])


def run(
    console: Console,
    experiment: Experiment,
    grid: list[RunSettings],
    folder: Path | None,
    prices: tuple[float, float] | None,
) -> list[Evaluation]:
    price = Price(*prices or ())
    if left_out := len(experiment.documents) - len(experiment.gold):
        console.notice(
            f"Left out {counted(left_out, 'document')} whose labels are not all imported or blind."
        )
    if (expected := experiment.remote_usage(grid)).requests:
        console.notice(f"Expect about {expected.describe(price)}, less any replies in the cache.")
    for settings in grid:
        fetch_model(console, settings)
    with progress_bar("Scoring") as advance:
        evaluations = list(grids.run_grid(experiment, grid, RunFolder(folder), on_progress=advance))
    for evaluation in evaluations:
        unanswered = [d.name for d in evaluation.documents if any(o.predicted is None for o in d.outcomes)]
        if evaluation.reasons and unanswered:
            console.fail(
                f"No usable vote for some components of {', '.join(unanswered[:5])}. "
                f"{' '.join(evaluation.reasons)}"
            )
        elif evaluation.reasons:
            console.notice(f"Some rounds abstained. {' '.join(evaluation.reasons)}")
    if expected.requests:
        console.notice(f"The server reported {sum((e.usage for e in evaluations), Usage()).describe(price)}.")
    return evaluations


def in_full(evaluation: Evaluation) -> str:
    figures = tables.summary(evaluation)
    width = max(map(len, [*figures["labels"], "macro-F1"]))
    lines = [f"{'':{width}}  precision  recall     F1  components"]
    lines += [
        "{name:{width}}  {precision:9.3f}  {recall:6.3f}  {f1:5.3f}  {support:10}".format(
            name=name, width=width, **label
        )
        for name, label in figures["labels"].items()
    ]
    lines.append(f"{'macro-F1':{width}}  {figures['macro_f1']:24.3f}  {figures['components']:10}")
    if evaluation.incomplete:
        lines.append(f"{evaluation.incomplete}. Run it again, which resumes it.")
    lines.append("Its 95% interval over documents is {:.3f}–{:.3f}.".format(*figures["macro_f1_interval"]))
    if evaluation.recipe.find_spans:
        lines.append(
            "Exact-span F1 is {exact_span_f1:.3f}, and {typed_span_f1:.3f} with its type.".format(**figures)
        )
    else:
        found = figures["errors_in_least_sure_percent"][30]
        errors = f" The least sure 30% hold {found:.0%} of the errors." * (figures["accuracy"] < 1)
        lines.append(f"Accuracy is {figures['accuracy']:.3f}.{errors}")
        if figures["abstentions"]:
            lines.append(f"{counted(figures['abstentions'], 'abstention')}, counted as wrong.")
    if rows := tables.link_rows(figures):
        width = max(len(row[0]) for row in rows)
        lines += ["", *("{:{width}}  {:>5}  {:>8}  {:>9}".format(*row, width=width) for row in rows), ""]
    return "\n".join([*lines, tables.describe_edits(figures)])


def _rows(evaluations: Sequence[Evaluation], beside_published: bool) -> list[tables.Row]:
    published = tables.published_rows(evaluations[0].recipe.scheme) if beside_published else []
    return [*map(tables.run_row, evaluations), *published]


def as_table(evaluations: Sequence[Evaluation], beside_published: bool) -> str:
    return tables.as_markdown(_rows(evaluations, beside_published))


def write_table(path: Path, evaluations: Sequence[Evaluation]) -> None:
    rows = _rows(evaluations, beside_published=True)
    content = tables.as_csv(rows) if path.suffix.lower() == ".csv" else tables.as_markdown(rows).encode()
    write_files({path: content}, overwrite=True)
