"""Running a model from the command line."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from atc_core.actions.estimating import estimate
from atc_core.actions.predicting import Prediction, pool_of, predict, with_found_spans
from atc_core.actions.samples import sample_examples
from atc_core.cli.console import Console
from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.ballots import Price, Usage
from atc_core.documents.presets import preset_named
from atc_core.documents.scheme import describe_invalid
from atc_core.documents.settings import RunSettings
from atc_core.errors import AtcError
from atc_core.evaluation.scores import Scores, SpanScores
from atc_core.selection.pool import Pool
from atc_core.voting import Ensemble


def make_ensemble(
    console: Console, pool_paths: Sequence[Path] | None, options: Mapping[str, object]
) -> Ensemble:
    given = {name: value for name in RunSettings.model_fields if (value := options.get(name)) is not None}
    base = (
        preset_named(str(options["preset"])).applied_to(RunSettings()) if options["preset"] else RunSettings()
    )
    try:
        settings = RunSettings.model_validate(base.model_dump() | given)
    except ValidationError as error:
        raise AtcError(f"{describe_invalid(error)}.") from error
    if not pool_paths:
        return Ensemble(Pool(sample_examples(console.scheme)), console.scheme, settings)
    documents = console.read(pool_paths)
    pool = pool_of(documents)
    if len(pool) < len(documents):
        console.notice(
            f"Left {len(documents) - len(pool)} documents out of the pool: they are not fully labelled."
        )
    return Ensemble(pool, console.scheme, settings)


def find_missing_spans(
    console: Console, documents: Sequence[AnnotatedText], ensemble: Ensemble
) -> list[AnnotatedText]:
    return [
        annotated if annotated.components else with_found_spans(annotated, ensemble)
        for annotated in console.track(documents, len(documents), "Finding spans")
    ]


def run_model(
    console: Console,
    documents: Sequence[AnnotatedText],
    ensemble: Ensemble,
    prices: tuple[float, float] | None,
) -> list[Prediction]:
    price = Price(*prices or ())
    if ensemble.kind.remote:
        expected = estimate([annotated.document for annotated in documents], ensemble)
        console.notice(f"Expect about {expected.describe(price)}, less any replies in the cache.")
    predictions = []
    for prediction in console.track(predict(documents, ensemble), len(documents), "Labelling"):
        predictions.append(prediction)
        if prediction.failure:
            console.fail(prediction.failure)
        elif reasons := prediction.result.reasons:
            console.notice(f"{prediction.given.name}: some rounds abstained. {' '.join(reasons[:3])}")
    for remark in {prediction.result.remark for prediction in predictions} - {""}:
        console.notice(remark)
    if ensemble.kind.remote:
        used = Usage.of(ballot for prediction in predictions for ballot in prediction.result.ballots)
        console.notice(f"The server reported {used.describe(price)}.")
    return predictions


def print_scores(scores: Scores | SpanScores) -> None:
    if isinstance(scores, SpanScores):
        print(f"exact-span F1  {scores.exact_span_f1:.3f}\nwith its type  {scores.typed_span_f1:.3f}")
        return
    width = max(map(len, [*scores.labels, "macro-F1"]))
    print(f"{'':{width}}  precision  recall     F1  components")
    for name, label in scores.labels.items():
        print(
            f"{name:{width}}  {label.precision:9.3f}  {label.recall:6.3f}  "
            f"{label.f1:5.3f}  {label.support:10}"
        )
    print(f"{'macro-F1':{width}}  {scores.macro_f1:24.3f}  {scores.components:10}")
    print(f"{'accuracy':{width}}  {scores.accuracy:24.3f}")
    if scores.abstentions:
        print(f"{scores.abstentions} abstentions count as wrong.")
