"""The model-written, model-labelled documents that ship with a scheme."""

from dataclasses import replace
from functools import cache
from typing import Literal

from atc_core.documents import AnnotatedText, Example, LabelScheme
from atc_core.formats.reading import read_paths
from atc_core.support import ASSETS


@cache
def sample_documents(scheme: LabelScheme, part: Literal["pool", "practice"]) -> list[AnnotatedText]:
    folder = ASSETS / "samples" / scheme.samples / part
    return read_paths([folder], scheme).documents if scheme.samples else []


@cache
def sample_examples(scheme: LabelScheme) -> list[Example]:
    examples = (document.as_example() for document in sample_documents(scheme, "pool"))
    return [replace(example, name=f"samples/{example.name}") for example in examples if example]
