"""The model-written, model-labelled documents that ship with a scheme."""

from dataclasses import replace
from functools import cache
from typing import Literal

from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.document import Example
from atc_core.documents.scheme import LabelScheme
from atc_core.formats.reading import read_paths
from atc_core.support.paths import ASSETS


@cache
def sample_documents(scheme: LabelScheme, part: Literal["pool", "practice"]) -> list[AnnotatedText]:
    return (
        read_paths([ASSETS / "samples" / scheme.samples / part], scheme).documents if scheme.samples else []
    )


@cache
def sample_examples(scheme: LabelScheme) -> list[Example]:
    examples = (document.as_example() for document in sample_documents(scheme, "pool"))
    return [replace(example, name=f"samples/{example.name}") for example in examples if example]
