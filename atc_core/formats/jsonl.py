"""Our own format: one document a line."""

import json
from collections.abc import Sequence
from typing import Any

from atc_core.documents.annotations import AnnotatedText, Component
from atc_core.documents.scheme import LabelScheme


def write(documents: Sequence[AnnotatedText], scheme: LabelScheme) -> bytes:
    # ASCII only: a reader that splits on U+2028, or assumes its system's encoding, still gets it right.
    return "".join(json.dumps(_record(annotated, scheme)) + "\n" for annotated in documents).encode()


def _record(annotated: AnnotatedText, scheme: LabelScheme) -> dict[str, Any]:
    components = [_component(component, annotated.text, scheme) for component in annotated.components]
    return {"name": annotated.name, "text": annotated.text, "components": components}


def _component(component: Component, text: str, scheme: LabelScheme) -> dict[str, Any]:
    record: dict[str, Any] = {
        "id": component.id,
        "label": component.label,
        "text": component.span.text_in(text),
        "fragments": component.span.fragments,
        "source": component.source,
        "blind": component.blind,
    }
    if suggestion := component.suggestion:
        record |= {
            "suggested": suggestion.label,
            "votes": {name: suggestion.votes.get(name, 0) for name in scheme.names},
            "confidence": suggestion.confidence,
            "tie": suggestion.tie,
        }
    return record
