"""Reading a collection: a broken file is refused, and the others still load."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from atc_core.documents import AnnotatedText, LabelScheme
from atc_core.formats import READERS, limits
from atc_core.formats.base import NoDocuments, Overfull, Reading, ReadOptions
from atc_core.formats.files import InputFile, Unpacker, files_at
from atc_core.formats.split import is_split, read_split
from atc_core.support import AtcError, listed
from atc_core.support.memory import without_full_collections

_SIDE_FILE = re.compile(
    r"(read[ _-]?me(?![a-z]).*|licen[cs]e|copying|copyright|change(log|s)|citation|authors|contributors"
    r"|requirements|(annotation[ _-]?)?guidelines?)\.\w+|prompts\.csv",
    re.IGNORECASE,
)


@without_full_collections()
def read_paths(locations: Iterable[Path], scheme: LabelScheme, options: ReadOptions | None = None) -> Reading:
    reading = Reading(scheme, options or ReadOptions())
    groups = []
    seen: set[tuple[Path, bool]] = set()
    for location in locations:
        # `essay.txt essay.ann` names one document.
        half = location.suffix.lower() in (".txt", ".ann")
        if (identity := (location.with_suffix("") if half else location, half)) not in seen:
            seen.add(identity)
            try:
                groups.append(files_at(location))
            except (AtcError, OSError) as error:
                reading.refusals.append(str(error))
    return _read_groups(groups, reading)


@without_full_collections()
def read_files(
    files: Sequence[InputFile], scheme: LabelScheme, options: ReadOptions | None = None
) -> Reading:
    return _read_groups([files], Reading(scheme, options or ReadOptions()))


def _read_groups(groups: Sequence[Sequence[InputFile]], reading: Reading) -> Reading:
    unpacker = Unpacker(reading.refusals.append)
    try:
        _read([file for group in groups for file in _paired(unpacker.unpack(group), reading)], reading)
    except Overfull:
        limit = f"{limits.MAX_DOCUMENTS:,} documents or {limits.MAX_UNPACKED_BYTES // limits.MB} MB"
        return Reading(reading.scheme, refusals=[str(limits.past_the_limit("This import", limit))])
    return reading


def _paired(files: Iterable[InputFile], reading: Reading) -> Iterator[InputFile]:
    """Pairs each .ann with the .txt of the same group and origin. Equal copies count once."""
    found: dict[tuple[str, str, str], InputFile] = {}
    clashing = set()
    for file in sorted(files, key=lambda file: (file.origin, _natural_order(file.path))):
        first = found.setdefault((file.origin, file.stem, file.suffix), file)
        if first is not file and file.suffix in READERS:
            with reading.attempt():
                if first.read() != file.read():
                    clashing.add((file.origin, file.stem))
                    raise AtcError(
                        f"{file.path}: two different files have this name. Import them one at a time."
                    )
    for (origin, stem, suffix), file in found.items():
        if (origin, stem) in clashing or (suffix == ".txt" and (origin, stem, ".ann") in found):
            continue
        yield replace(file, annotates=found.get((origin, stem, ".txt"))) if suffix == ".ann" else file


def _read(files: Sequence[InputFile], reading: Reading) -> None:
    def is_side_file(file: InputFile) -> bool:
        return file.suffix != ".ann" and bool(_SIDE_FILE.fullmatch(file.name))

    reading.files, reading.has_brat = files, any(file.annotates for file in files)
    # By itself, a file named license.txt is an essay.
    alone = len(files) == 1 and not files[0].origin
    origins: list[str] = []
    for file in files:
        if file.name.lower() == "annotation.conf":
            reading.annotation_conf = reading.annotation_conf or file
        if is_split(file):
            continue
        if file.suffix not in READERS or (is_side_file(file) and not alone):
            reading.skipped.append(file.path)
            continue
        with reading.attempt():
            try:
                READERS[file.suffix](file, reading)
            except NoDocuments:
                if not (reading.has_brat or (file.origin and file.suffix == ".json")):
                    raise
                reading.skipped.append(file.path)
        origins += [file.origin] * (len(reading.documents) - len(origins))
    found = zip(origins, reading.documents, strict=True)
    reading.documents = _named_apart(
        [(o, d) for o, d in found if d.standoff or d.name not in reading.annotated_elsewhere]
    )
    for file in filter(is_split, files):
        with reading.attempt():
            read_split(file, reading)
    reading.files = ()
    for encoding in sorted(set(reading.encodings.values())):
        paths = listed([path for path, its in reading.encodings.items() if its == encoding])
        reading.notices.append(
            f"Read as {encoding}, since not Unicode: {paths}. If letters look wrong, set another encoding, "
            "in the upload or with --encoding."
        )


def _named_apart(found: Sequence[tuple[str, AnnotatedText]]) -> list[AnnotatedText]:
    """The documents. One whose name another origin has too gets its own origin in front."""
    uses = Counter(document.name for _, document in found)
    places = Counter((origin, document.name) for origin, document in found)
    return [
        replace(document, name=f"{origin}/{document.name}")
        if origin and uses[document.name] > places[origin, document.name]
        else document
        for origin, document in found
    ]


def _natural_order(path: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part.casefold() for part in re.split(r"(\d+)", path)]
