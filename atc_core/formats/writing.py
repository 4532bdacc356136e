"""Writing a collection to a download or to disk."""

import io
import re
import shutil
import uuid
import zipfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from atc_core.documents import AnnotatedText, LabelScheme
from atc_core.documents.annotations import Attribute, ForeignLine, Note, Relation, is_suggested
from atc_core.documents.scheme import spelling_key
from atc_core.formats import EXPORTS
from atc_core.formats.base import Format
from atc_core.formats.files import safe_path
from atc_core.support import AtcError, counted
from atc_core.support.wording import numbered

_FORBIDDEN_IN_NAMES = re.compile(r'[<>:"|?*\x00-\x1f]')
# Windows keeps these names for devices, and a reader takes the others for hidden or temporary files.
_RESERVED = re.compile(r"(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)|\.|~\$|__MACOSX$)", re.IGNORECASE)
_MAX_NAME_BYTES = 200
_LINK_NOUNS = {Attribute: "attribute", Relation: "relation", Note: "note", ForeignLine: "other brat line"}
_OTHER_NAMES = {"bio": "conll", "conllbio": "conll", "taggedtext": "tagged"}


def format_named(name: str) -> Format:
    known = {spelling_key(key): key for key in EXPORTS} | _OTHER_NAMES
    if spelling_key(name) not in known:
        raise AtcError(f"There is no format “{name}” to write. Use {', '.join(EXPORTS)}.")
    return EXPORTS[known[spelling_key(name)]]


def file_name_for(name: str) -> str:
    """A relative path that every system accepts."""
    parts = safe_path(_FORBIDDEN_IN_NAMES.sub("_", name)).split("/")
    parts = [f"_{part}" if _RESERVED.match(part) else part for part in parts]
    return "/".join(part.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") for part in parts)


def name_in(format_: Format, name: str) -> str:
    return file_name_for(name) if format_.suffix == ".zip" else name


def losses(documents: Sequence[AnnotatedText], format_: Format, scheme: LabelScheme) -> list[str]:
    """What an export of these documents cannot hold."""
    found = format_.losses(documents, scheme) if format_.losses else []
    links = Counter(type(link) for document in documents for link in document.links)
    if lost := [counted(n, _LINK_NOUNS[kind]) for kind, n in links.items() if kind not in format_.holds]:
        found.append(f"{format_.title} cannot hold these, so they are left out: {', '.join(lost)}.")
    suggested = sum(c.source == "suggested" and bool(c.label) for d in documents for c in d.components)
    if suggested and not format_.marks_sources:
        found.append(f"{format_.title} cannot mark a label as a model’s, and this has {suggested:,} such.")
    suggested = sum(is_suggested(link) and type(link) in format_.holds for d in documents for link in d.links)
    if suggested and not format_.marks_sources:
        found.append(f"{format_.title} cannot mark a link as a model’s, and this has {suggested:,} such.")
    return found


def _render(
    documents: Sequence[AnnotatedText], format_: Format, scheme: LabelScheme
) -> bytes | dict[str, bytes]:
    """The format's output. Equal names get a number, so that no file replaces another."""
    names = numbered(name_in(format_, document.name) for document in documents)
    named = [d if name == d.name else replace(d, name=name) for d, name in zip(documents, names, strict=True)]
    assert format_.write
    return format_.write(named, scheme)


def as_one_file(documents: Sequence[AnnotatedText], format_: Format, scheme: LabelScheme) -> bytes:
    output = _render(documents, format_, scheme)
    return output if isinstance(output, bytes) else zip_of(output)


def zip_of(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            # ZipInfo has a fixed date, so the same annotations give the same zip.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def write_to(
    out: Path,
    documents: Sequence[AnnotatedText],
    format_: Format,
    scheme: LabelScheme,
    overwrite: bool = False,
) -> Path:
    """Writes the documents to a file or a folder, and returns its path."""
    if format_.suffix == ".zip" and (out.suffix.lower() != ".zip" or out.is_dir()):
        output = _render(documents, format_, scheme)
        assert isinstance(output, dict)
        files = {out / name: content for name, content in output.items()}
        _check_places(files.keys(), out)
    else:
        out = out / f"annotations{format_.suffix}" if out.is_dir() else out
        files = {out: as_one_file(documents, format_, scheme)}
    write_files(files, overwrite)
    return out


def write_files(files: Mapping[Path, bytes], overwrite: bool) -> None:
    """Writes the files. Without `overwrite`, it writes none if an existing one would change."""
    changed = [path for path, content in files.items() if path.is_file() and path.read_bytes() != content]
    # An empty output file is a placeholder; an empty .ann is somebody's document.
    if not overwrite and (in_the_way := [path for path in changed if len(files) > 1 or path.stat().st_size]):
        others = f" and {len(in_the_way) - 1} more" if len(in_the_way) > 1 else ""
        raise AtcError(
            f"This would replace {in_the_way[0]}{others}. Choose another --out, or add --overwrite."
        )
    documents: dict[tuple[Path, str], dict[Path, bytes]] = defaultdict(dict)
    to_change = set(changed)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, cannot be replaced.
            path.write_bytes(content)
        elif path in to_change or not path.exists():
            documents[path.parent, path.stem][path.resolve()] = content
    for parts in documents.values():
        _write_together(parts)


def _write_together(files: Mapping[Path, bytes]) -> None:
    """Writes one document's files whole and together, also on a full disk or after Ctrl-C."""
    # Sorted, so that a killed process can leave an .ann alone, which is refused, but never a bare text.
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.part") for path in sorted(files)}

    def move_into_place() -> None:
        for path, draft in drafts.items():
            if draft.exists():
                draft.replace(path)

    try:
        for path, draft in drafts.items():
            draft.write_bytes(files[path])
            if path.exists():
                shutil.copymode(path, draft)
        try:
            move_into_place()
        except KeyboardInterrupt:
            move_into_place()
            raise
    except BaseException:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
        raise


def _check_places(paths: Set[Path], out: Path) -> None:
    root = out.resolve()
    for folder in {folder for path in paths for folder in path.parents}:
        if folder in paths or folder.is_file():
            raise AtcError(f"{folder} is a file, where a folder is needed. Choose another --out.")
    for path in paths:
        if path.is_dir():
            raise AtcError(f"{path} is a folder, where a file is needed. Choose another --out.")
        if not path.resolve().is_relative_to(root):
            raise AtcError(f"{path} is a link that leads out of {out}. Choose another --out.")
