"""The essays and the pool that the LLM benchmarks run on."""

import argparse
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from atc_core.documents.document import Document
from atc_core.documents.scheme import load_scheme
from atc_core.documents.settings import RunSettings
from atc_core.formats.reading import read_paths
from atc_core.pipeline.predicting import pool_of
from atc_core.pipeline.predictor import Predictor
from atc_core.prompting.prompts import Prompt
from atc_core.selection.pool import Pool
from atc_core.support.paths import ASSETS

SCHEME = load_scheme("essays")
_SAMPLES = ASSETS / "samples" / "essays"


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("essays", type=_documents, nargs="?", default=str(_SAMPLES / "practice"))
    parser.add_argument("pool", type=_pool, nargs="?", default=str(_SAMPLES / "pool"))
    parser.add_argument("-k", type=int, default=5)
    parser.add_argument("-n", type=int, default=5)
    return parser


def predictor_for(arguments: argparse.Namespace, **settings: object) -> Predictor:
    given = {"k": arguments.k, "n": arguments.n} | settings
    return Predictor(arguments.pool, SCHEME, RunSettings.model_validate(given))


def prompts_of(predictor: Predictor, essay: Document) -> list[Prompt]:
    task = predictor.draw(essay)
    return [predictor.model.prompts_for(task, round_)[0] for round_ in task.rounds]


def of_median_length(essays: list[Document]) -> Document:
    return sorted(essays, key=lambda essay: len(essay.text))[len(essays) // 2]


@contextmanager
def empty_workspace() -> Iterator[None]:
    """No cached reply, and none of the user's templates."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, ATC_HOME=folder):
        yield


def load_average() -> str:
    return f"{os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else "unknown"


def _documents(folder: str) -> list[Document]:
    return [annotated.document for annotated in read_paths([Path(folder)], SCHEME).documents]


def _pool(folder: str) -> Pool:
    return pool_of(read_paths([Path(folder)], SCHEME).documents)
