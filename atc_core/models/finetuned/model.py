"""`DIR`: a model that was fine-tuned here. It is deterministic, so it casts one vote."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

from atc_core.documents import Ballot, Document, LabelScheme, RunSettings, Vote
from atc_core.models.base import Model, Task, by_kin
from atc_core.models.finetuned.manifest import (
    SPANS_FILE,
    ModelManifest,
    check_files,
    from_another_version,
    read_manifest,
)
from atc_core.models.links.scores import LinkBallots
from atc_core.models.llm.hf import HuggingFace
from atc_core.models.spans.finder import SpanFinder
from atc_core.models.turns import LOCAL_MODELS
from atc_core.selection import Pool, Round
from atc_core.support import AtcError, require_torch
from atc_core.support.processes import library_said

# What a `lora` model is asked, in training and ever after. Its weights replace examples and definitions.
LORA_PROMPT = RunSettings(k=0, n=1, prompt="compact", info=False, essay=True, fts=False, one_by_one=False)
_CLASSIFIERS = {"best": "combined:open_combined", "featxt": "component_network:ComponentNetwork.load"}


class Classifier(Protocol):
    def probabilities(self, document: Document) -> list[list[float]]:
        """A row for each span, in the order of the labels that it was trained with."""


class Trained(Model):
    votes_note = "A fine-tuned model, with its probability. It reads no demonstrations."
    settings_note = "It reads no prompt. These settings only drive the Prompt tab’s preview."

    @cached_property
    def folder(self) -> Path:
        return Path(self.settings.model).expanduser().absolute()

    @cached_property
    def manifest(self) -> ModelManifest:
        return read_manifest(self.folder)

    def check(self) -> None:
        require_torch("A trained model")
        if self.manifest.options.method not in (*_CLASSIFIERS, "lora"):
            raise from_another_version(self.folder)
        if not self.manifest.suits(self.scheme):
            raise AtcError(
                f"The model {self.folder} was trained for the scheme {_described(self.manifest.scheme)}, not "
                f"for {_described(self.scheme)}. Use that scheme, or train a model for this one."
            )

    def uses_pool(self) -> bool:
        return False

    def uses_demonstrations(self) -> bool:
        return False

    def is_quick(self) -> bool:
        return False

    def settings_read(self) -> dict[str, object]:
        return {"model": self.settings.model}

    def sources(self) -> dict[str, str]:
        return self.manifest.checksums

    def has_seen(self, document: Document) -> bool:
        return self.manifest.saw(document)

    def describe_progress(self, done: int | None, rounds: int) -> str:
        return "The trained model is voting. The first time, it has to load."

    def finds_spans(self) -> bool:
        # The pages ask this about a folder that is gone, too. `check` says so.
        with suppress(AtcError):
            return SPANS_FILE in self.manifest.checksums
        return False

    def has_own_links(self) -> bool:
        """Its links hold only under the rules that it was trained with."""
        return self.finds_spans() and self.manifest.scheme.rules_key == self.scheme.rules_key

    def span_finder(self, plain: Document, pool: Pool, cancel: threading.Event) -> SpanFinder | None:
        if not self.finds_spans():
            return super().span_finder(plain, pool, cancel)
        with LOCAL_MODELS.turn("", cancel):
            finder: SpanFinder = self._reader().span_finder(plain)
        return finder

    def score_links(self, task: Task, pool: Pool, cancel: threading.Event) -> LinkBallots:
        if not self.has_own_links():
            return super().score_links(task, pool, cancel)
        with LOCAL_MODELS.turn(task.owner, cancel):
            ballots: LinkBallots = self._reader().score_links(task.document)
        return ballots

    def prepare_links(self, pool: Pool) -> None:
        if not self.has_own_links():
            super().prepare_links(pool)

    def _reader(self) -> Any:
        return _open(self.folder, _stamp(self.folder))

    def plan(self, document: Document, pool: Pool) -> Task:
        return Task(
            document, Pool(), (Round(1),), remark="One vote only: a trained model would only repeat itself."
        )

    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        if cancel.is_set():
            return
        with LOCAL_MODELS.turn(task.owner, cancel):
            classifier: Classifier | None = self._reader()
            rows = classifier.probabilities(task.document) if classifier else []
        if classifier:
            yield Ballot(1, tuple(by_kin(self._vote(row), self.scheme) for row in rows))
        else:
            settings = LORA_PROMPT.model_copy(update={"model": f"hf:{self.folder}"})
            yield from HuggingFace(self.manifest.scheme, settings).vote(task, cancel)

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
    """The files' names and times, which change when another model takes the folder's place."""
    try:
        return frozenset((file.name, file.lstat().st_mtime_ns) for file in folder.iterdir())
    except OSError as error:
        raise AtcError(f"Cannot read the trained model {folder}: {error.strerror}.") from error


@lru_cache(maxsize=1)
def _open(folder: Path, stamp: object) -> Classifier | None:
    """Loads the classifier. None for an LLM, which the decoder's worker opens."""
    manifest = read_manifest(folder)
    try:
        check_files(folder, manifest)
        opener = _CLASSIFIERS.get(manifest.options.method)
        return resolve_name(f"{__package__}.{opener}")(folder, manifest) if opener else None
    except AtcError:
        raise
    except Exception as error:  # torch, transformers and safetensors share no base class.
        raise AtcError(f"Cannot open the trained model {folder}. {library_said(error)}") from error
