"""What a trained model's folder says about itself. Reading it needs no torch."""

import hashlib
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from atc_core.documents import Document, LabelScheme
from atc_core.support import AtcError

MANIFEST_FILE = "atc-model.json"
# Raise this with any change to what a method feeds its network, or stored models will be misread.
FORMAT = 1
# What `best` adds for plain text and links. Each name has the version of its features.
SPANS_FILE, LINKS_FILE = "spans-v4.zlib", "links-v1.npz"


class TrainingOptions(BaseModel):
    """Everything that decides a training, besides the pool. None stands for the method's default."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: str = "best"
    # The pretrained model: a name on Hugging Face, or a folder.
    base: str | None = Field(default=None, min_length=1)
    epochs: int | None = Field(default=None, ge=1, le=100)
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    seed: int = Field(default=0, ge=0, lt=2**32)
    # Only featxt can do without.
    features: bool = True


class _Header(BaseModel):
    format: int


class ModelManifest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: int = FORMAT
    scheme: LabelScheme
    # With the method's defaults filled in.
    options: TrainingOptions
    finished: datetime
    documents: int
    components: int
    fingerprints: tuple[str, ...]
    # Of every other file in the folder, by name.
    checksums: dict[str, str]

    def saw(self, document: Document) -> bool:
        """Whether it was trained on this text, or on a copy of it."""
        return document.fingerprint in self.fingerprints

    def suits(self, scheme: LabelScheme) -> bool:
        """Whether the scheme has the same labels and titles. Names, colours and order do not matter."""
        return _essence(scheme) == _essence(self.scheme)


def _essence(scheme: LabelScheme) -> tuple[dict[str, str], bool]:
    return {name: scheme.fold(name) for name in scheme.names}, scheme.first_line_is_title


def read_manifest(folder: Path) -> ModelManifest:
    if not folder.is_dir():
        raise AtcError(f"There is no folder {folder}. If the trained model has moved, choose it again.")
    try:
        content = (folder / MANIFEST_FILE).read_bytes()
        if _Header.model_validate_json(content).format != FORMAT:
            raise from_another_version(folder)
        return ModelManifest.model_validate_json(content)
    except FileNotFoundError as error:
        raise AtcError(
            f"{folder} is not a trained model: it has no {MANIFEST_FILE}. Give a folder that “atc train” "
            "or the Train page wrote or, for a Hugging Face model, write hf:FOLDER."
        ) from error
    except (OSError, ValidationError) as error:
        raise damaged(folder, f"{MANIFEST_FILE} cannot be read") from error


def checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def check_files(folder: Path, manifest: ModelManifest) -> None:
    """Raises AtcError if a file is missing or changed. It would vote wrongly, or crash crfsuite."""
    present = {file.name: file for file in folder.iterdir() if file.is_file()}
    for name, expected in manifest.checksums.items():
        if name not in present:
            raise damaged(folder, f"{name} is missing")
        if checksum(present[name]) != expected:
            raise damaged(folder, f"{name} has changed since the training")


def damaged(folder: Path, problem: str) -> AtcError:
    return AtcError(
        f"The trained model {folder} is damaged: {problem}. Copy the whole folder again, or train anew."
    )


def from_another_version(folder: Path) -> AtcError:
    return AtcError(f"The model {folder} was trained by another version of ATC Assist. Train it again.")
