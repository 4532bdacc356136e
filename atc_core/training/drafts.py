"""A model is written to a hidden draft, and appears in its place only once it is whole."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from atc_core.models.finetuned.manifest import MANIFEST_FILE
from atc_core.support import AtcError


def _is_free(out: Path) -> bool:
    """Whether `out` is new, or holds only hidden files such as .DS_Store or another draft."""
    return all(entry.name.startswith(".") for entry in out.iterdir()) if out.is_dir() else not out.exists()


@contextmanager
def draft_for(out: Path) -> Iterator[Path]:
    """Gives an empty folder on the same disk as `out`, so a wrong path fails before slow work."""
    draft = (out if out.is_dir() else out.parent) / f".atc-draft-{secrets.token_hex(4)}"
    try:
        if not _is_free(out):
            raise AtcError(f"{out} is in use, and training replaces nothing. Choose a new or empty folder.")
        draft.mkdir(parents=True)
        yield draft
    except OSError as error:
        raise AtcError(f"Cannot write the model to {out}: {error.strerror}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(draft: Path, out: Path) -> Path:
    """Moves the draft to `out`, or to a numbered name if that was taken meanwhile, and returns it."""
    if not _is_free(out):
        out = next(other for n in count(2) if not (other := out.with_name(f"{out.name}-{n}")).exists())
    if not out.exists():
        return draft.rename(out)
    # The folder itself stays, as it may be a mount point or a shell's own. Its record makes it a model.
    for file in sorted(draft.iterdir(), key=lambda file: file.name == MANIFEST_FILE):
        file.rename(out / file.name)
    return out
