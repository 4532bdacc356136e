"""Writing Label Studio's tasks, and the interface of a project that fits them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from statistics import fmean
from typing import Any

from atc_core.documents import AnnotatedText, Component, LabelScheme
from atc_core.documents.annotations import ArgumentLink, Attribute, Link, Note, Origin, Relation, is_suggested
from atc_core.formats.base import Documents
from atc_core.formats.brat.reading import UNLABELLED
from atc_core.formats.label_studio.reading import MODEL_VERSION, SOURCES
from atc_core.support import counted

_ORIGINS: dict[str, str] = {source: origin for origin, source in SOURCES.items()}


def write(documents: Documents, scheme: LabelScheme) -> bytes:
    return ("[\n" + ",\n".join(json.dumps(_task(d, scheme)) for d in documents) + "\n]\n").encode()


def _task(document: AnnotatedText, scheme: LabelScheme) -> dict[str, Any]:
    task: dict[str, Any] = {"data": {"text": document.text, "name": document.name}}
    decided = [c for c in document.components if c.source != "suggested"]
    settled = [link for link in document.links if not is_suggested(link)]
    if decided:
        task["annotations"] = [{"result": _results(document.text, decided, settled, scheme)}]
    unsettled = len(decided) < len(document.components) or len(settled) < len(document.links)
    if unsettled or any(c.suggestion for c in decided):
        # A span that the model has no label for is there too, so that a link to it is not lost.
        predicted = [
            c
            if c.source == "suggested"
            else replace(c, label=c.suggestion.label if c.suggestion else None, source="suggested")
            for c in document.components
        ]
        prediction: dict[str, Any] = {
            "model_version": MODEL_VERSION,
            "result": _results(document.text, predicted, _as_predicted(document.links), scheme),
        }
        if scores := [c.suggestion.confidence for c in predicted if c.suggestion]:
            prediction["score"] = fmean(scores)
        task["predictions"] = [prediction]
    return task


def _as_predicted(links: Sequence[Link]) -> list[Link]:
    """In a prediction, only a suggested link has an origin, since that of an accepted one reads the same."""
    return [
        replace(link, origin=Origin()) if isinstance(link, ArgumentLink) and not is_suggested(link) else link
        for link in links
    ]


def _results(
    text: str, components: Sequence[Component], links: Sequence[Link], scheme: LabelScheme
) -> list[Any]:
    results: list[dict[str, Any]] = []
    first_regions: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {}
    for component in components:
        for number, (start, end) in enumerate(component.span.fragments, 1):
            value = {"start": start, "end": end, "text": text[start:end]}
            region: dict[str, Any] = {
                "id": component.id if number == 1 else f"{component.id}-part{number}",
                "type": "labels",
                "from_name": "label",
                "to_name": "text",
                "value": value | {"labels": [component.label or UNLABELLED]},
            }
            if component.source != "suggested":
                region["origin"] = "manual" if component.blind else _ORIGINS.get(component.source, "manual")
            elif found := component.suggestion:
                region |= {"score": found.confidence, "meta": {"votes": found.votes, "tie": found.tie}}
            results.append(region)
            first_regions.setdefault(component.id, (region, value))
    for link in links:
        if not link.references or not all(end in first_regions for end in link.references):
            continue
        region, value = first_regions[link.references[0]]
        if isinstance(link, Note):
            region.setdefault("meta", {}).setdefault("text", []).append(link.text)
        elif isinstance(link, Relation):
            ends = {"from_id": link.source, "to_id": link.target, "direction": "right"}
            results.append({"type": "relation", **ends, "labels": [link.type], **_provenance(link)})
        elif isinstance(link, Attribute) and _is_offered(link, scheme):
            chosen = {"type": "choices", "value": value | {"choices": [link.value or link.name]}}
            results.append(
                {"id": link.target, "from_name": link.name, "to_name": "text", **chosen, **_provenance(link)}
            )
    return results


def _provenance(link: ArgumentLink) -> dict[str, Any]:
    origin = link.origin
    if origin.source == "imported":
        return {}
    if origin.source != "suggested":
        return {"origin": "manual" if origin.blind else _ORIGINS[origin.source]}
    found = origin.suggestion
    votes = {"score": found.confidence, "meta": {"votes": found.votes, "tie": found.tie}} if found else {}
    return {"origin": "prediction"} | votes


def _is_offered(attribute: Attribute, scheme: LabelScheme) -> bool:
    """Whether the interface has this choice. Label Studio refuses an import over one that it lacks."""
    rule = scheme.attribute(attribute.name)
    return bool(rule and attribute.value in (rule.values or ("",)))


def losses(documents: Documents, scheme: LabelScheme) -> list[str]:
    links = (link for document in documents for link in document.links)
    lost = sum(isinstance(link, Attribute) and not _is_offered(link, scheme) for link in links)
    return [f"Left out: {counted(lost, 'attribute')} that the scheme does not have."] if lost else []


def interface(scheme: LabelScheme) -> str:
    """The labelling interface of a Label Studio project that fits the export."""

    def group(tag: str, attributes: str, children: Sequence[str]) -> list[str]:
        return [f"  <{tag}{attributes}>", *(f"    <{child}/>" for child in children), f"  </{tag}>"]

    labels = [f'Label value="{escape(name)}" background="{scheme.colour(name)}"' for name in scheme.names]
    lines = group("Labels", ' name="label" toName="text"', [*labels, f'Label value="{UNLABELLED}"'])
    lines.append('  <Text name="text" value="$text"/>')
    for rule in scheme.attributes:
        choices = [f'Choice value="{escape(value)}"' for value in rule.values or (rule.name,)]
        lines += group("Choices", f' name="{escape(rule.name)}" toName="text" perRegion="true"', choices)
    if scheme.relations:
        lines += group("Relations", "", [f'Relation value="{escape(r.name)}"' for r in scheme.relations])
    return "\n".join(["<View>", *lines, "</View>"])
