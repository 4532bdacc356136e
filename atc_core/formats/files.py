"""Turning files, folders and zips into a flat list of files with safe relative paths."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from atc_core.formats import limits
from atc_core.support import AtcError


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file. `path` is relative to the folder or zip `origin`, which is empty for a single file."""

    path: str
    load: Callable[[], bytes]
    size: int
    origin: str = ""
    # Of an .ann file: its .txt.
    annotates: InputFile | None = None

    @classmethod
    def of(cls, path: str, content: bytes) -> InputFile:
        return cls(safe_path(path), lambda: content, len(content))

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        _, dot, suffix = self.name.rpartition(".")
        return f".{suffix.lower()}" if dot else ""

    @property
    def stem(self) -> str:
        return self.path[: len(self.path) - len(self.suffix)]

    def read(self, limit: int = limits.MAX_ZIP_BYTES) -> bytes:
        if self.size > limit:
            raise limits.past_the_limit(self.path, f"{limit // limits.MB} MB")
        try:
            return self.load()
        except (
            OSError,
            zipfile.BadZipFile,
            zlib.error,
            RuntimeError,
            EOFError,
            ValueError,
            OverflowError,
        ) as error:
            raise AtcError(f"{self.path} could not be read: {error}.") from error

    def text(self, limit: int = limits.MAX_TEXT_BYTES, encoding: str = "UTF-8") -> str:
        """The decoded text, with its line ends. UTF-8 keeps a byte-order mark, since offsets count it."""
        content = self.read(limit)
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise AtcError(
                f"{self.path}, line {line}: this is not {encoding}. Save the file as UTF-8."
            ) from error
        if (at := text.find("\0")) >= 0:
            raise AtcError(
                f"{self.path}, line {text.count(chr(10), 0, at) + 1}: there is a NUL character, as in "
                "UTF-16 or where a PDF has lost a letter. Remove it, and save the file as UTF-8."
            )
        return text


def safe_path(path: str) -> str:
    """A relative path that cannot leave the folder it is written into."""
    parts = re.split(r"[/\\]", path.encode(errors="replace").decode())
    return "/".join(part for part in parts if part.strip(". ")) or "untitled"


def _is_clutter(path: str) -> bool:
    return any(part == "__MACOSX" or part.startswith((".", "~$")) for part in path.split("/"))


def files_at(location: Path) -> list[InputFile]:
    """A folder's files, or one file; half of a brat pair brings the other half."""
    if location.is_dir():
        origin = location.resolve().name
        paths = list(islice((path for path in location.rglob("*") if path.is_file()), limits.MAX_FILES + 1))
        if len(paths) > limits.MAX_FILES:
            raise limits.past_the_limit(str(location), f"{limits.MAX_FILES:,} files")
        return [_on_disk(path, path.relative_to(location).as_posix(), origin) for path in sorted(paths)]
    if not location.is_file():
        raise AtcError(f"{location} does not exist.")
    paths = [location]
    if partner := {".txt": ".ann", ".ann": ".txt"}.get(location.suffix.lower()):
        spellings = (location.with_suffix(suffix) for suffix in (partner, partner.upper(), partner.title()))
        paths += [path for path in spellings if path.is_file()][:1]
    return [_on_disk(path, path.name, "") for path in paths]


def _on_disk(path: Path, relative: str, origin: str) -> InputFile:
    return InputFile(safe_path(relative), path.read_bytes, path.stat().st_size, origin)


class Unpacker:
    """Opens zips, however they are nested, within one budget of files and bytes."""

    def __init__(self, refuse: Callable[[str], None]) -> None:
        self._refuse = refuse
        self._files = 0
        self._bytes = 0

    def unpack(self, files: Iterable[InputFile], depth: int = 0) -> Iterator[InputFile]:
        for file in files:
            if _is_clutter(file.path):
                continue
            if file.suffix != ".zip":
                yield file
                continue
            try:
                yield from self.unpack(self._entries(file, depth), depth + 1)
            except AtcError as error:
                self._refuse(str(error))

    def _entries(self, file: InputFile, depth: int) -> list[InputFile]:
        if depth >= limits.MAX_ZIP_DEPTH:
            raise AtcError(f"{file.path} is nested in {limits.MAX_ZIP_DEPTH} other zips. Unpack it first.")
        entries = zip_entries(open_zip(file, "a zip file"), f"{file.origin}/{file.stem}".lstrip("/"))
        count, size = self._files + len(entries), self._bytes + sum(entry.size for entry in entries)
        if count > limits.MAX_FILES or size > limits.MAX_UNPACKED_BYTES:
            limit = f"{limits.MAX_FILES:,} files or {limits.MAX_UNPACKED_BYTES // limits.MB} MB when unpacked"
            raise limits.past_the_limit(file.path, limit)
        self._files, self._bytes = count, size
        folder = PurePosixPath(file.path).parent
        return [replace(entry, path=str(folder / entry.path)) for entry in without_common_folder(entries)]


def open_zip(file: InputFile, kind: str) -> zipfile.ZipFile:
    content = file.read()
    # Counted by their signature, since listing millions of entries would itself fill the memory.
    if content.count(b"PK\x01\x02") > limits.MAX_FILES:
        raise limits.past_the_limit(file.path, f"{limits.MAX_FILES:,} files")
    try:
        return zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise AtcError(f"{file.path} is damaged or is not {kind}.") from error


def zip_entries(archive: zipfile.ZipFile, origin: str = "") -> list[InputFile]:
    return [
        InputFile(
            safe_path(member.filename), partial(_read_member, archive, member), member.file_size, origin
        )
        for member in archive.infolist()
        if not member.filename.endswith(("/", "\\"))
    ]


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("its compression is unusual, so unpack the zip first")
    if member.flag_bits & 1:
        raise ValueError("it has a password, so unpack the zip first")
    with archive.open(member) as content:
        # Asking for the declared size keeps an entry that lies about it from filling the memory.
        return content.read(member.file_size + 1)


def without_common_folder(files: list[InputFile]) -> list[InputFile]:
    """The files without a folder that wraps them all, which is no part of their names."""
    files = [file for file in files if not _is_clutter(file.path)]
    while files and all("/" in f.path for f in files) and len({f.path.partition("/")[0] for f in files}) == 1:
        files = [replace(file, path=file.path.partition("/")[2]) for file in files]
    return files
