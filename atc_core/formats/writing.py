"""Writing a collection to a download or to disk."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.scheme import LabelScheme
from atc_core.errors import AtcError
from atc_core.formats import FORMATS, Format
from atc_core.formats.files import safe_path

_FORBIDDEN_IN_NAMES = re.compile(r'[<>:"|?*\x00-\x1f]')
_MAX_NAME_BYTES = 200


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise AtcError(f"There is no format “{name}”. Use {', '.join(FORMATS)}.")
    return FORMATS[name]


def file_name_for(name: str) -> str:
    """A relative path that every system accepts."""
    parts = safe_path(_FORBIDDEN_IN_NAMES.sub("_", name)).split("/")
    return "/".join(part.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") for part in parts)


def _render(
    documents: Sequence[AnnotatedText], format_: Format, scheme: LabelScheme
) -> bytes | dict[str, bytes]:
    """Equal names get a number, also where only case divides them, so that no file replaces another."""
    taken: set[str] = set()
    repeats: dict[str, int] = {}
    named = []
    for document in documents:
        wanted = name = file_name_for(document.name) if format_.suffix == ".zip" else document.name
        while name.casefold() in taken:
            repeats[wanted] = repeats.get(wanted, 1) + 1
            name = f"{wanted} ({repeats[wanted]})"
        taken.add(name.casefold())
        named.append(document if name == document.name else replace(document, name=name))
    return format_.write(named, scheme)


def as_one_file(documents: Sequence[AnnotatedText], format_: Format, scheme: LabelScheme) -> bytes:
    output = _render(documents, format_, scheme)
    if isinstance(output, bytes):
        return output
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in output.items():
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
    """Writes nothing if that would change an existing file, unless asked to. Returns where it wrote."""
    if format_.suffix == ".zip" and (out.suffix.lower() != ".zip" or out.is_dir()):
        output = _render(documents, format_, scheme)
        assert isinstance(output, dict)
        files = {out / name: content for name, content in output.items()}
    else:
        out = out / f"annotations{format_.suffix}" if out.is_dir() else out
        files = {out: as_one_file(documents, format_, scheme)}
    changed = [path for path, content in files.items() if path.is_file() and path.read_bytes() != content]
    # An empty output file is a placeholder; an empty .ann is somebody's document.
    if not overwrite and (in_the_way := [path for path in changed if path != out or path.stat().st_size]):
        others = f" and {len(in_the_way) - 1} more" if len(in_the_way) > 1 else ""
        raise AtcError(
            f"This would replace {in_the_way[0]}{others}. Choose another --out, or add --overwrite."
        )
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return out
