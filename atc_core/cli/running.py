"""Running a model from the command line."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from atc_core.cli.console import Console
from atc_core.cli.progress import progress_bar, track
from atc_core.clients import hub
from atc_core.documents import AnnotatedText, RunSettings, Usage
from atc_core.documents.ballots import Price
from atc_core.documents.presets import presets
from atc_core.evaluation.grids import varied
from atc_core.models import create_model
from atc_core.pipeline import Predictor
from atc_core.pipeline.predicting import (
    Prediction,
    layout_notice,
    needs_labels,
    pool_of,
    unsuggested_notice,
    with_spans,
)
from atc_core.pipeline.samples import sample_examples
from atc_core.selection import Pool
from atc_core.support import counted, look_up
from atc_core.support.memory import without_full_collections
from atc_core.support.wording import file_size


def read_settings(options: Mapping[str, object]) -> RunSettings:
    given = {name: [value] for name in RunSettings.model_fields if (value := options.get(name)) is not None}
    base = (
        look_up(presets(), str(options["preset"]), "preset").applied_to(RunSettings())
        if options["preset"]
        else RunSettings()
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


def fetch_model(console: Console, settings: RunSettings) -> None:
    """Downloads the model's files with a progress bar, if they are missing."""
    if create_model(console.scheme, settings).download_name() and not hub.is_downloaded(settings.model):
        console.notice(f"Downloading {settings.model}: {file_size(hub.download_size(settings.model))}.")
        with progress_bar("Downloading") as advance:
            hub.download(settings.model, advance, threading.Event())


@without_full_collections()
def run_model(
    console: Console,
    documents: Sequence[AnnotatedText],
    predictor: Predictor,
    prices: tuple[float, float] | None,
    keep: bool = False,
) -> list[Prediction]:
    price = Price(*prices or ())
    documents = [with_spans(each, predictor) for each in track(documents, len(documents), "Finding spans")]
    if notice := layout_notice(documents, console.scheme):
        console.notice(notice)
    if predictor.model.is_remote():
        expected = predictor.estimate([each.document for each in documents if needs_labels(each, keep)])
        console.notice(f"Expect about {expected.describe(price)}, less any replies in the cache.")
    if seen := sum(predictor.model.has_seen(annotated.document) for annotated in documents):
        console.notice(
            f"The model was trained on {counted(seen, 'document')} of these, and will mostly repeat their "
            "labels."
        )
    predictions = []
    for annotated in track(documents, len(documents), "Labelling"):
        predictions.append(prediction := Prediction.of(annotated, predictor, keep))
        if prediction.failure:
            console.fail(prediction.failure)
        elif reasons := prediction.result.reasons:
            console.notice(f"{prediction.given.name}: some rounds abstained. {' '.join(reasons[:3])}")
    for remark in {prediction.result.remark for prediction in predictions} - {""}:
        console.notice(remark)
    if notice := unsuggested_notice(predictions, console.scheme):
        console.notice(notice)
    if predictor.model.is_remote():
        used = Usage.of(ballot for prediction in predictions for ballot in prediction.result.ballots)
        console.notice(f"The server reported {used.describe(price)}.")
    return predictions
