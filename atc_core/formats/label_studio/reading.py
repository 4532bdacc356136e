"""Reading both of Label Studio's JSON exports."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import Field

from atc_core.documents import Suggestion
from atc_core.documents.annotations import Attribute, Link, Note, Origin, Relation, Source
from atc_core.documents.questions import ON, relation_answer
from atc_core.formats import limits
from atc_core.formats.base import Reading
from atc_core.formats.brat.lines import shorten
from atc_core.formats.marks import Mark, add_marked
from atc_core.formats.records import Many, Record
from atc_core.support import AtcError

MODEL_VERSION = "atc-assist"
SOURCES: dict[str, Source] = {"prediction": "accepted", "prediction-changed": "corrected"}
# A region is one range, so the further parts of a component are regions named after the first.
_PART = re.compile(r"(.+)-part[0-9]+")


class _Value(Record):
    start: int | str | None = None
    end: int | str | None = None
    text: str | Many[str] | None = None
    labels: Many[str] = ()
    choices: Many[str] = ()


class _Meta(Record):
    text: Many[str] = ()
    votes: dict[str, int] = Field(default_factory=dict)
    tie: bool = False


class _Result(Record):
    id: str = ""
    type: str = "labels"
    from_name: str = ""
    origin: str = ""
    score: float | None = None
    value: _Value = Field(default_factory=_Value)
    meta: _Meta = Field(default_factory=_Meta)
    from_id: str = ""
    to_id: str = ""
    direction: str = "right"
    labels: Many[str] = ()


class _Answer(Record):
    result: Many[_Result] = ()
    was_cancelled: bool = False
    # Only an annotation that was submitted in Label Studio has one.
    lead_time: float | None = None
    model_version: str = ""


class _Task(Record):
    data: dict[str, Any]
    annotations: Many[_Answer] = ()
    predictions: Many[_Answer] = ()


def _regions(fields: dict[str, Any]) -> dict[str, list[Any]]:
    """JSON-MIN has the regions beside the text, under the name of the project's Labels tag."""
    return {
        key: value
        for key, value in fields.items()
        if isinstance(value, list) and all(isinstance(item, dict) and "labels" in item for item in value)
    }


def is_its_record(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("data"), dict) or any(_regions(fields).values())


def _as_task(fields: dict[str, Any]) -> dict[str, Any]:
    if "data" in fields and not isinstance(fields["data"], str):
        # An export may list predictions by their numbers alone. Early versions said `completions`.
        predictions = fields.get("predictions")
        if isinstance(predictions, list):
            predictions = [prediction for prediction in predictions if not isinstance(prediction, int)]
        return {"annotations": fields.get("completions")} | fields | {"predictions": predictions}
    regions = _regions(fields)
    results = [{"value": region} for found in regions.values() for region in found]
    data = {key: value for key, value in fields.items() if key not in regions}
    return {"data": data, "annotations": [{"result": results}]}


def add_record(reading: Reading, where: str, name: str, fields: Any) -> set[str]:
    task = _Task.checked(_as_task(fields), where)
    texts = {key: value for key, value in task.data.items() if isinstance(value, str) and key != "name"}
    key = _text_field(task, texts)
    if not (text := texts.get(key, "")).strip():
        raise AtcError(f"{where} has no text in its “data”.")
    if re.fullmatch(r"(https?://|s3://|gs://|/data/)\S+", text):
        raise AtcError(f"{where} has the address of its text, not the text: {shorten(text)}")
    name = str(task.data.get("name") or name)
    unread = set(task.data) - {key, "name"}
    if fields.get("predictions") and not task.predictions:
        unread.add("predictions (the export has only their numbers)")
    prediction = task.predictions[-1] if task.predictions else _Answer()
    ours = prediction.model_version == MODEL_VERSION
    predicted, predicted_links = _marks(prediction.result, text, where, unread, predicted=True, ours=ours)
    annotations = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    if not annotations:
        add_marked(reading, where, name, text, predicted, predicted_links)
    suggestions = {(mark.id, mark.offsets): mark.suggestion for mark in predicted}
    for number, annotation in enumerate(annotations, 1):
        marks, links = _marks(annotation.result, text, where, unread, predicted=False)
        marks = [replace(mark, suggestion=suggestions.get((mark.id, mark.offsets))) for mark in marks]
        # In our own export, the two halves of an unfinished document. After a submission there, a span
        # that only the prediction has is one that the annotator deleted.
        if ours and annotation.lead_time is None:
            decided, known = {mark.id for mark in marks}, set(links)
            marks += [mark for mark in predicted if mark.id not in decided]
            links += [link for link in predicted_links if link not in known]
        add_marked(reading, where, name if number == 1 else f"annotation {number}/{name}", text, marks, links)
    if len(annotations) > 1:
        reading.notices.append(f"{where} has {len(annotations)} annotations. Each became a document.")
    return unread


def _text_field(task: _Task, texts: dict[str, str]) -> str:
    """The field that has the first region's words at its offsets. Without one, “text” or the longest."""
    values = (result.value for each in (*task.annotations, *task.predictions) for result in each.result)
    region = next((v for v in values if isinstance(v.text, str) and isinstance(v.start, int)), _Value())

    def rank(key: str) -> tuple[bool, bool, int]:
        quotes = isinstance(region.start, int) and texts[key].startswith(str(region.text), region.start)
        return quotes, key == "text", len(texts[key])

    return max(texts, key=rank, default="text")


def _marks(
    results: Sequence[_Result], text: str, where: str, unread: set[str], predicted: bool, ours: bool = False
) -> tuple[list[Mark], list[Link]]:
    marks: dict[str, Mark] = {}
    links: list[Link] = []
    keys: dict[str, str] = {}
    regions = [result for result in results if result.type == "labels"]
    limits.check_spans(where, (() for _ in regions))
    for number, region in enumerate(regions, 1):
        mark = _mark(region, region.id or f"region {number}", text, where, predicted)
        whole = marks.get(part[1]) if (part := _PART.fullmatch(mark.id)) else None
        if whole and whole.label == mark.label:
            quote = whole.quote and mark.quote and f"{whole.quote} {mark.quote}"
            mark = replace(whole, offsets=whole.offsets + mark.offsets, quote=quote)
        elif mark.id in marks:
            raise AtcError(f"{where} ({shorten(mark.id)}): the region has two labels. Keep one.")
        marks[mark.id], keys[region.id] = mark, mark.id
        links += [Note("", mark.id, note) for note in region.meta.text]
    for result in results:
        # Our own prediction also holds the people's links that lead to a suggested component.
        origin = partial(_origin, result, predicted and (not ours or result.origin == "prediction"))
        if result.type == "relation":
            ends = keys.get(result.from_id, result.from_id), keys.get(result.to_id, result.to_id)
            directions = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(result.direction, [ends])
            types = [label for label in result.labels if label.strip()] or ["related"]
            links += [
                Relation("", type_, *pair, origin(relation_answer(type_, pair[1])))
                for type_ in types
                for pair in directions
            ]
        elif result.type == "choices" and result.id in keys and result.from_name.strip():
            name = result.from_name
            values = ("" if choice == name else choice for choice in result.value.choices)
            links += [Attribute("", name, keys[result.id], value, origin(value or ON)) for value in values]
        elif result.type == "textarea" and result.id in keys and isinstance(result.value.text, tuple):
            links += [Note("", keys[result.id], note) for note in result.value.text]
        elif result.type != "labels":
            if result.value.start is not None and not marks:
                raise AtcError(
                    f"{where} has regions of the type {shorten(result.type)}, which cannot be read."
                )
            unread.add(result.type)
    return list(marks.values()), links


def _mark(region: _Result, id_: str, text: str, where: str, predicted: bool) -> Mark:
    value = region.value
    try:
        start, end = (int(edge) for edge in (value.start, value.end) if edge is not None)
    except ValueError as error:
        raise AtcError(f"{where} ({shorten(id_)}): a region needs numbers for its start and end.") from error
    if len(value.labels) > 1:
        raise AtcError(f"{where} ({shorten(id_)}): the region has {len(value.labels)} labels. Keep one.")
    label, quote = next(iter(value.labels), None), value.text if isinstance(value.text, str) else None
    if quote and "\\n" in quote:
        # Label Studio quotes each line break as a backslash and an n.
        found = text[start:end]
        quote = found if quote in (found, re.sub(r"[\r\n]", r"\\n", found)) else quote.replace("\\n", "\n")
    origin = _origin(region, predicted, label)
    return Mark(id_, ((start, end),), label, quote, origin.source, origin.suggestion)


def _origin(result: _Result, predicted: bool, answer: str | None) -> Origin:
    if not predicted:
        return Origin(SOURCES.get(result.origin, "imported"))
    if answer and result.score is not None and 0 <= result.score <= 1:
        return Origin("suggested", Suggestion(answer, result.meta.votes, result.score, result.meta.tie))
    return Origin("suggested")
