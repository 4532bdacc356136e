"""`DIR`: a model that was fine-tuned here. It is deterministic, so it casts one vote."""

import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from atc_core.documents.ballots import Ballot, Vote
from atc_core.documents.document import Document
from atc_core.documents.scheme import LabelScheme
from atc_core.documents.settings import RunSettings
from atc_core.models.base import Model, Task
from atc_core.models.finetuned.manifest import check_files, from_another_version, read_manifest
from atc_core.models.llm.hf import HuggingFace
from atc_core.selection.pool import Pool
from atc_core.selection.rounds import Round
from atc_core.support.errors import AtcError
from atc_core.support.processes import library_said

# What a `lora` model is asked, in training and ever after. Its weights replace examples and definitions.
LORA_PROMPT = RunSettings(k=0, n=1, prompt="compact", info=False, essay=True, fts=False, one_by_one=False)
_CLASSIFIERS = {"best": "combined:Combined", "featxt": "component_network:ComponentNetwork.load"}

# One model is in memory, and its tokenizer serves one thread at a time.
_turn = threading.Lock()


class Classifier(Protocol):
    def probabilities(self, document: Document) -> list[list[float]]:
        """A row for each span, in the order of the labels that it was trained with."""


class Trained(Model):
    def __init__(self, scheme: LabelScheme, settings: RunSettings, api_key: str = "") -> None:
        super().__init__(scheme, settings, api_key)
        self.folder = Path(settings.model).expanduser().absolute()
        self.manifest = read_manifest(self.folder)
        if self.manifest.options.method not in (*_CLASSIFIERS, "lora"):
            raise from_another_version(self.folder)
        if not self.manifest.suits(scheme):
            raise AtcError(
                f"The model {self.folder} was trained for the scheme {_described(self.manifest.scheme)}, not "
                f"for {_described(scheme)}. Use that scheme, or train a model for this one."
            )

    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        if cancel.is_set():
            return
        with _turn:
            classifier = _open(self.folder, _stamp(self.folder))
            rows = classifier.probabilities(task.document) if classifier else []
        if classifier:
            yield Ballot(1, tuple(self.by_kin(self._vote(row)) for row in rows))
        else:
            llm = HuggingFace(
                self.manifest.scheme, LORA_PROMPT.model_copy(update={"model": f"hf:{self.folder}"})
            )
            yield from llm.vote(Task(task.document, Pool(), (Round(1),)), cancel)

    def _vote(self, row: list[float]) -> Vote:
        labels = self.manifest.scheme.names
        return Vote.most_probable({label: round(share, 6) for label, share in zip(labels, row, strict=True)})


def _described(scheme: LabelScheme) -> str:
    labels = [
        name if scheme.fold(name) == name else f"{name} scored as {scheme.fold(name)}"
        for name in scheme.names
    ]
    return f"“{scheme.name}” ({', '.join(labels)}; {'with' if scheme.first_line_is_title else 'no'} titles)"


def _stamp(folder: Path) -> frozenset[tuple[str, int]]:
    """Changes when another model takes the folder's place."""
    try:
        return frozenset((file.name, file.lstat().st_mtime_ns) for file in folder.iterdir())
    except OSError as error:
        raise AtcError(f"Cannot read the trained model {folder}: {error.strerror}.") from error


@lru_cache(maxsize=1)
def _open(folder: Path, stamp: object) -> Classifier | None:
    """None for an LLM, which the decoder's worker opens."""
    manifest = read_manifest(folder)
    try:
        check_files(folder, manifest)
        opener = _CLASSIFIERS.get(manifest.options.method)
        return resolve_name(f"{__package__}.{opener}")(folder, manifest) if opener else None
    except AtcError:
        raise
    except Exception as error:  # torch, transformers and safetensors share no base class.
        raise AtcError(f"Cannot open the trained model {folder}. {library_said(error)}") from error
