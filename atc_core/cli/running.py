"""Running a model from the command line."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from atc_core.actions.samples import sample_examples
from atc_core.cli.console import Console
from atc_core.cli.progress import progress_bar, track
from atc_core.clients import hub
from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.ballots import Price, Usage
from atc_core.documents.presets import preset_named
from atc_core.documents.settings import RunSettings
from atc_core.evaluation.grids import varied
from atc_core.models import kind_of
from atc_core.pipeline.estimating import estimate
from atc_core.pipeline.predicting import Prediction, pool_of, predict, with_spans
from atc_core.pipeline.predictor import Predictor
from atc_core.selection.pool import Pool
from atc_core.support.memory import without_full_collections
from atc_core.support.wording import counted, file_size


def read_settings(options: Mapping[str, object]) -> RunSettings:
    given = {name: [value] for name in RunSettings.model_fields if (value := options.get(name)) is not None}
    base = (
        preset_named(str(options["preset"])).applied_to(RunSettings()) if options["preset"] else RunSettings()
    )
    return varied(base, given)[0]


def read_pool(console: Console, paths: Sequence[Path] | None) -> Pool:
    if not paths:
        return Pool(sample_examples(console.scheme))
    documents = console.read_pool(paths)
    pool = pool_of(documents)
    if left_out := len(documents) - len(pool):
        console.notice(f"Left {counted(left_out, 'document')} out of the pool, as not fully labelled.")
    return pool


def make_predictor(
    console: Console, pool_paths: Sequence[Path] | None, options: Mapping[str, object]
) -> Predictor:
    settings = read_settings(options)
    predictor = Predictor(read_pool(console, pool_paths), console.scheme, settings)
    fetch_model(console, settings)
    return predictor


def fetch_model(console: Console, settings: RunSettings) -> None:
    """The first vote would download it too, but in silence."""
    kind = kind_of(settings.model)
    if kind.takes_the_machine and not kind.trained and not hub.is_downloaded(settings.model):
        console.notice(f"Downloading {settings.model}: {file_size(hub.download_size(settings.model))}.")
        with progress_bar("Downloading") as advance:
            hub.download(settings.model, advance, threading.Event())


def find_missing_spans(documents: Sequence[AnnotatedText], predictor: Predictor) -> list[AnnotatedText]:
    return [
        with_spans(annotated, predictor) for annotated in track(documents, len(documents), "Finding spans")
    ]


@without_full_collections()
def run_model(
    console: Console,
    documents: Sequence[AnnotatedText],
    predictor: Predictor,
    prices: tuple[float, float] | None,
) -> list[Prediction]:
    price = Price(*prices or ())
    if predictor.kind.remote:
        expected = estimate([annotated.document for annotated in documents], predictor)
        console.notice(f"Expect about {expected.describe(price)}, less any replies in the cache.")
    if seen := sum(predictor.has_seen(annotated.document) for annotated in documents):
        console.notice(
            f"The model was trained on {counted(seen, 'document')} of these, and will mostly repeat their "
            "labels."
        )
    predictions = []
    for prediction in track(predict(documents, predictor), len(documents), "Labelling"):
        predictions.append(prediction)
        if prediction.failure:
            console.fail(prediction.failure)
        elif reasons := prediction.result.reasons:
            console.notice(f"{prediction.given.name}: some rounds abstained. {' '.join(reasons[:3])}")
    for remark in {prediction.result.remark for prediction in predictions} - {""}:
        console.notice(remark)
    if predictor.kind.remote:
        used = Usage.of(ballot for prediction in predictions for ballot in prediction.result.ballots)
        console.notice(f"The server reported {used.describe(price)}.")
    return predictions
