"""Inputs of any size, made from a folder of brat essays, and workspaces that hold them."""

from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from atc_core.actions.importing import import_documents
from atc_core.actions.projects import open_project
from atc_core.documents.annotations import AnnotatedText, Component
from atc_core.documents.document import Span
from atc_core.documents.scheme import load_scheme
from atc_core.formats.reading import read_paths

ESSAYS = load_scheme("essays")


def essays_in(folder: Path, count: int) -> list[AnnotatedText]:
    """Past the folder's own, essays repeat with another last line, so that no cache knows them."""
    essays = read_paths([folder], ESSAYS).documents
    return [
        replace(essay, name=f"{essay.name}-{number}", text=f"{essay.text}\nCopy {number}.")
        if number >= len(essays)
        else essay
        for number, essay in enumerate(islice(cycle(essays), count))
    ]


def long_document(folder: Path, words: int = 10_000, components: int = 500) -> AnnotatedText:
    text, joined = "", []
    for essay in essays_in(folder, 100):
        for component in essay.components:
            start, end = (len(text) + edge for edge in component.span.extent)
            joined.append(Component(f"T{len(joined) + 1}", Span.between(start, end), component.label))
        text += f"{essay.text}\n"
        if len(text.split()) >= words and len(joined) >= components:
            break
    return AnnotatedText("long", text, tuple(joined))


def fill(home: Path, documents: list[AnnotatedText]) -> Path:
    import_documents(open_project(home), documents, "check")
    return home
