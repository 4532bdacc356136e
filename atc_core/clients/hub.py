"""The files of `gguf:`, `hf:` and `embedder:` models: on this computer, or fetched from Hugging Face."""

import errno
import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from atc_core.support import AtcError, Cancelled

INSTALL_LLAMA_CPP = 'pip install "llama-cpp-python>=0.3.38"'
NO_LLAMA_CPP = (
    f"GGUF models need one more package. Run {INSTALL_LLAMA_CPP} in the app's Python environment. "
    "It compiles for some minutes and needs a C++ compiler."
)

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_HUB_FILE = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/(.+\.gguf)", re.IGNORECASE)
_GGUF_PART = re.compile(r"(.*)-\d{5}-of-(\d{5})(\.gguf)")
# Neither pickles nor code, which could do anything when loaded.
_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")
_SETTINGS = re.compile(r"[^/]+\.(json|jinja|model)|merges\.txt|vocab\.txt")
# BioBERT and its generation come in this format alone. PyTorch reads only the tensors in it.
_OLD_WEIGHTS = re.compile(r"pytorch_model\.bin")
# sentence-transformers keeps each step after the first in a folder such as 1_Pooling.
_STEP_FOLDER = re.compile(r"^\d+_\w+/")


class _OnHub(NamedTuple):
    repository: str
    # Empty for a transformers model, which is a whole folder.
    file: str = ""
    embeds: bool = False


def llama_cpp_installed() -> bool:
    return find_spec("llama_cpp") is not None


def downloaded_to(model: str) -> Path | None:
    """Where the model's files are on this computer, found without the network."""
    try:
        return _on_disk(_locate(model))
    except AtcError:
        return None


def is_downloaded(model: str) -> bool:
    return downloaded_to(model) is not None


def download_size(model: str) -> int:
    """The bytes still to fetch."""
    return sum(_missing(_locate(model)).values())


def download(model: str, on_progress: Callable[[int, int], None], cancel: threading.Event) -> None:
    """Fetches the missing files, reporting bytes done and in all. A cancel keeps the complete ones."""
    place = _locate(model)
    if isinstance(place, Path) or not (missing := _missing(place)):
        return
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    done, total = 0, sum(missing.values())

    def advance(count: int) -> None:
        nonlocal done
        if cancel.is_set():
            raise Cancelled
        done += count
        on_progress(min(done, total), total)

    class Progress(tqdm):
        def __init__(self, *_: object, **__: object) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            advance(int(n or 0))

    # A transfer by Xet cannot be stopped from its progress bar; one by plain HTTP can.
    constants.HF_HUB_DISABLE_XET = True
    limit_timeouts()
    with _explaining_faults(place):
        for name in missing:
            advance(0)
            hf_hub_download(place.repository, name, tqdm_class=Progress)
    on_progress(total, total)


def limit_timeouts() -> None:
    """Call before a download. For a mirror, people set timeouts of years, which httpcore2 cannot wait for."""
    from huggingface_hub import constants

    day = 24 * 60 * 60
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, day)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, day)


def local_path(model: str, cancel: threading.Event) -> Path:
    """The model's file or folder, downloaded first if need be."""
    download(model, lambda done, total: None, cancel)
    if found := _on_disk(_locate(model)):
        return found
    raise AtcError(f"The download of {model} lacks some of the model's files. Choose another model.")


def _locate(model: str) -> Path | _OnHub:
    kind, _, target = model.partition(":")
    path = Path(target).expanduser().absolute()
    try:
        is_file, is_folder = path.is_file(), path.is_dir()
    except OSError, ValueError:
        is_file = is_folder = False
    if kind == "gguf":
        if is_file:
            return path
        if named := _HUB_FILE.fullmatch(target):
            return _OnHub(named[1], named[2])
        raise AtcError(
            f"There is no file “{target}”. Give the path of a .gguf file on this computer, "
            "or name one on Hugging Face as OWNER/REPOSITORY/FILE.gguf."
        )
    if is_folder:
        if kind == "embedder" or _is_complete(path):
            return path
        raise AtcError(
            f"The folder “{target}” holds no complete model. It needs config.json, a tokenizer, "
            "and weights in .safetensors files."
        )
    if _HUB_NAME.fullmatch(target):
        return _OnHub(target, embeds=kind == "embedder")
    raise AtcError(
        f"There is no folder “{target}”. Give a model's folder on this computer, "
        "or name one on Hugging Face as OWNER/MODEL."
    )


def _on_disk(place: Path | _OnHub) -> Path | None:
    if isinstance(place, Path):
        return place
    if place.file:
        parts = [_cached(place, name) for name in _parts(place.file)]
        return parts[0] if all(parts) else None
    config = _cached(place, "config.json") or _cached(place, "modules.json")
    complete = _has_weights if place.embeds else _is_complete
    return config.parent if config and complete(config.parent) else None


def _cached(place: _OnHub, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with _explaining_faults(place):
        found = try_to_load_from_cache(place.repository, name)
    return Path(found) if isinstance(found, str) else None


def _parts(file: str) -> list[str]:
    """The file names of a GGUF model, which may come in numbered parts."""
    if not (part := _GGUF_PART.fullmatch(file)):
        return [file]
    return [f"{part[1]}-{index + 1:05}-of-{part[2]}{part[3]}" for index in range(int(part[2]) or 1)]


def _is_complete(folder: Path) -> bool:
    try:
        weights = set(
            json.loads((folder / "model.safetensors.index.json").read_bytes())["weight_map"].values()
        )
    except OSError, ValueError, LookupError:
        weights = {"model.safetensors"}
    has_tokenizer = any(folder.glob("tokenizer*"))
    return has_tokenizer and all((folder / name).is_file() for name in ("config.json", *weights))


def _has_weights(folder: Path) -> bool:
    """Whether the weights are there. An embedder's loader fetches any other file itself."""
    return any(
        _WEIGHTS.fullmatch(path.name) or _OLD_WEIGHTS.fullmatch(path.name) for path in folder.rglob("*")
    )


def _missing(place: Path | _OnHub) -> dict[str, int]:
    """The size of each file to fetch. Weights come last, so that a model that has them is complete."""
    if isinstance(place, Path) or _on_disk(place):
        return {}
    from huggingface_hub import HfApi, RepoFile

    with _explaining_faults(place):
        entries = HfApi().list_repo_tree(place.repository, recursive=place.embeds or "/" in place.file)
        sizes = {entry.path: entry.size for entry in entries if isinstance(entry, RepoFile)}

    def named(pattern: re.Pattern[str]) -> list[str]:
        return [name for name in sizes if pattern.fullmatch(_STEP_FOLDER.sub("", name))]

    if place.file:
        needed = _parts(place.file)
        if not sizes.keys() >= set(needed):
            raise AtcError(
                f"{place.repository} has no file “{place.file}”. Copy its name from the model's page."
            )
    elif weights := named(_WEIGHTS) or (named(_OLD_WEIGHTS) if place.embeds else []):
        needed = [*named(_SETTINGS), *weights]
    else:
        raise AtcError(
            f"{place.repository} has no weights in .safetensors files, the only kind that is safe to load. "
            "Choose another model, or for a GGUF file write gguf:OWNER/REPOSITORY/FILE.gguf."
        )
    return {name: sizes[name] for name in needed if not _cached(place, name)}


@contextmanager
def _explaining_faults(place: _OnHub) -> Iterator[None]:
    from huggingface_hub import constants, errors

    name = place.repository
    try:
        yield
    except Cancelled:
        raise
    except errors.GatedRepoError as error:
        raise AtcError(
            f"{name} asks you to accept its licence. Do so on the model's page at Hugging Face, "
            "then run “hf auth login” or set HF_TOKEN. Or choose an open model."
        ) from error
    except Exception as error:  # The hub and its HTTP library have no common class for these.
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        if status in (401, 403, 404) or isinstance(error, errors.RepositoryNotFoundError | ValueError):
            message = f"Hugging Face has no model “{name}” that you may download. Check its spelling."
        elif getattr(error, "errno", None) in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            message = f"Cannot save {name} in {constants.HF_HUB_CACHE}. Free disk space, or set HF_HOME."
        else:
            message = f"Cannot download {name} from Hugging Face. Check your connection, then try again."
        raise AtcError(message) from error
