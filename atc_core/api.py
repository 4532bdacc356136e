"""ATC Assist from Python. See docs/python.md."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from atc_core.documents import AnnotatedText, Ballot, LabelScheme, Suggestion
from atc_core.documents import RunSettings as Settings
from atc_core.documents.scheme import load_scheme
from atc_core.evaluation.experiments import Experiment
from atc_core.evaluation.tables import summary
from atc_core.formats.base import ReadOptions
from atc_core.formats.component_table import component_rows
from atc_core.formats.reading import read_paths
from atc_core.formats.split import describe_split, divide
from atc_core.formats.writing import format_named, write_to
from atc_core.models.finetuned.manifest import TrainingOptions
from atc_core.pipeline import Predictor, predicting
from atc_core.pipeline.samples import sample_documents
from atc_core.selection import Pool
from atc_core.support import AtcError
from atc_core.support.memory import without_full_collections
from atc_core.support.validation import validated

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "AnnotatedText",
    "AtcError",
    "Explanation",
    "Settings",
    "evaluate",
    "explain",
    "predict",
    "read",
    "samples",
    "to_table",
    "train",
    "write",
]

Documents = Sequence[AnnotatedText]
Location = str | PathLike[str]
# `essays`, `abstracts`, or the path of a TOML file or an annotation.conf.
Scheme = str | PathLike[str]


@dataclass(frozen=True)
class Explanation:
    """`neighbours` are names with similarities, the nearest first; each round lists its examples' ranks."""

    neighbours: list[tuple[str, float]]
    rounds: list[tuple[int, ...]]
    prompts: list[str]
    ballots: list[Ballot]
    suggestions: list[Suggestion | None]


def read(
    *paths: Location,
    scheme: Scheme = "essays",
    skip_broken: bool = False,
    follow_split: bool = True,
    encoding: str | None = None,
    text_column: str | None = None,
    name_column: str | None = None,
) -> list[AnnotatedText]:
    """Reads files, folders or zips. A broken file raises AtcError, or warns with `skip_broken`.

    A train-test-split.csv among them decides which are learned from and which are scored. The last
    three arguments are for files that are not Unicode, and for tables.
    """
    reading = read_paths(map(Path, paths), _scheme(scheme), ReadOptions(encoding, text_column, name_column))
    if reading.refusals and not skip_broken:
        raise AtcError("\n".join(reading.refusals))
    for message in (*reading.refusals, *reading.notices):
        warnings.warn(message, stacklevel=2)
    if not reading.documents:
        raise AtcError(f"No document could be read from {', '.join(map(str, paths))}.")
    return reading.documents if follow_split else [replace(d, for_training=False) for d in reading.documents]


def samples(part: Literal["pool", "practice"] = "pool", *, scheme: Scheme = "essays") -> list[AnnotatedText]:
    """The model-written, model-labelled documents that ship with a scheme."""
    return list(sample_documents(_scheme(scheme), part))


@without_full_collections()
def predict(
    documents: Documents,
    pool: Documents | None = None,
    settings: Settings | None = None,
    *,
    scheme: Scheme = "essays",
    keep_labels: bool = False,
    no_links: bool = False,
) -> list[AnnotatedText]:
    """Copies with the model's labels and links; a plain text gets spans too. A missing vote raises AtcError.

    `keep_labels` suggests only what a document lacks. `no_links` leaves its links as they are.
    """
    predictor = _predictor(pool, settings, scheme, not no_links)
    predictions = []
    for annotated in (predicting.with_spans(each, predictor) for each in documents):
        predictions.append(prediction := predicting.Prediction.of(annotated, predictor, keep_labels))
        if prediction.failure:
            raise AtcError(prediction.failure)
    unsuggested = predicting.unsuggested_notice(predictions, predictor.scheme)
    for notice in filter(None, [unsuggested, predicting.layout_notice(documents, predictor.scheme)]):
        warnings.warn(notice, stacklevel=3)
    return [prediction.labelled for prediction in predictions]


def explain(
    document: AnnotatedText,
    pool: Documents | None = None,
    settings: Settings | None = None,
    *,
    scheme: Scheme = "essays",
) -> Explanation:
    """Each step of the in-context method. The default model here is `few-shot`."""
    predictor = _predictor(pool, settings or Settings(model="few-shot"), scheme)
    if not predictor.model.uses_demonstrations():
        raise AtcError("That model reads no demonstrations, so there is nothing to explain. Try few-shot.")
    task = predictor.plan(predicting.with_spans(document, predictor).document)
    result = predictor.run(task)
    return Explanation(
        neighbours=[(neighbour.name, neighbour.similarity) for neighbour in result.neighbours],
        rounds=list(result.rounds),
        prompts=[prompt.text for prompts in predictor.prompts(task) for prompt in prompts],
        ballots=list(result.ballots),
        suggestions=list(result.suggestions),
    )


@without_full_collections()
def evaluate(
    documents: Documents,
    pool: Documents | None = None,
    settings: Settings | None = None,
    *,
    scheme: Scheme = "essays",
    no_links: bool = False,
) -> dict[str, Any]:
    """The figures of `atc evaluate --json`."""
    test, training = _divide(documents)
    predictor = _predictor(training if training and pool is None else pool, settings, scheme)
    return summary(
        Experiment(test, predictor.pool, predictor.scheme, links=not no_links).run(predictor.settings)
    )


def train(
    pool: Documents, out: Location, method: str = "best", *, scheme: Scheme = "essays", **options: Any
) -> Path:
    """Fine-tunes into a new folder, with the options of `atc train`. Its path is then a model's name."""
    from atc_core.training import run

    chosen = validated(TrainingOptions, options | {"method": method})
    return run.train(_pool(pool), _scheme(scheme), chosen, Path(out))


@without_full_collections()
def to_table(documents: Documents, *, scheme: Scheme = "essays") -> pd.DataFrame:
    """One component a row, with the columns of the CSV export."""
    import pandas as pd

    header, *rows = component_rows(documents, _scheme(scheme))
    return pd.DataFrame(rows, columns=header)


@without_full_collections()
def write(
    documents: Documents, path: Location, format: str, *, scheme: Scheme = "essays", overwrite: bool = False
) -> Path:
    """Writes the documents in any format of `atc convert`, and returns the path."""
    return write_to(Path(path), documents, format_named(format), _scheme(scheme), overwrite)


def _scheme(scheme: Scheme) -> LabelScheme:
    return load_scheme(str(scheme))


def _divide(documents: Documents) -> tuple[list[AnnotatedText], list[AnnotatedText]]:
    test, training = divide(documents)
    if training:
        warnings.warn(describe_split(test, training), stacklevel=3)
    return test, training


def _pool(documents: Documents) -> Pool:
    others, training = _divide(list(documents))
    return predicting.pool_of(training or others)


def _predictor(
    pool: Documents | None, settings: Settings | None, scheme: Scheme, links: bool = False
) -> Predictor:
    examples = _pool(samples(scheme=scheme) if pool is None else pool)
    return Predictor(examples, _scheme(scheme), settings or Settings(), links=links)
