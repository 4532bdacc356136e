"""Reading a collection: a broken file is refused, and the others still load."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from atc_core.documents.annotations import AnnotatedText
from atc_core.documents.scheme import LabelScheme
from atc_core.errors import AtcError
from atc_core.formats.brat.reading import parse_standoff
from atc_core.formats.files import InputFile, Unpacker, files_at

MAX_CHARACTERS = 1_000_000
MAX_COMPONENTS = 10_000


@dataclass
class Reading:
    documents: list[AnnotatedText] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    foreign_types: Counter[str] = field(default_factory=Counter)


def read_paths(locations: Iterable[Path], scheme: LabelScheme) -> Reading:
    reading = Reading()
    groups = []
    seen: set[Path] = set()
    for location in locations:
        # `essay.txt essay.ann` names one document.
        identity = location.with_suffix("") if location.suffix.lower() in (".txt", ".ann") else location
        if identity not in seen:
            seen.add(identity)
            try:
                groups.append(files_at(location))
            except (AtcError, OSError) as error:
                reading.refusals.append(str(error))
    return _read_groups(groups, scheme, reading)


def read_files(files: Sequence[InputFile], scheme: LabelScheme) -> Reading:
    return _read_groups([files], scheme, Reading())


def _read_groups(groups: Sequence[Sequence[InputFile]], scheme: LabelScheme, reading: Reading) -> Reading:
    """A .txt and an .ann are a pair only within one group and origin."""
    unpacker = Unpacker(reading.refusals.append)
    found: list[tuple[str, AnnotatedText]] = []
    for group in groups:
        pairs: dict[tuple[str, str], list[InputFile]] = defaultdict(list)
        for file in sorted(unpacker.unpack(group), key=lambda file: (file.origin, _natural_order(file.path))):
            if file.suffix in (".txt", ".ann"):
                pairs[file.origin, file.stem].append(file)
            else:
                reading.skipped.append(file.path)
        for (origin, _), pair in pairs.items():
            try:
                found.append((origin, _within_limits(_read_pair(pair, scheme, reading))))
            except AtcError as error:
                reading.refusals.append(str(error))
    uses = Counter(document.name for _, document in found)
    reading.documents = [
        replace(document, name=f"{origin}/{document.name}")
        if origin and uses[document.name] > 1
        else document
        for origin, document in found
    ]
    return reading


def _natural_order(path: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part.casefold() for part in re.split(r"(\d+)", path)]


def _read_pair(files: list[InputFile], scheme: LabelScheme, reading: Reading) -> AnnotatedText:
    by_suffix = {file.suffix: file for file in files}
    stem = files[0].stem
    if any(
        file.read() != by_suffix[file.suffix].read() for file in files if file is not by_suffix[file.suffix]
    ):
        raise AtcError(f"{files[0].path}: two different files have this name. Import them one at a time.")
    if ".txt" not in by_suffix:
        raise AtcError(f"{files[0].path} has no {stem}.txt beside it. Add the text that it annotates.")
    text_file, annotation_file = by_suffix[".txt"], by_suffix.get(".ann")
    text = text_file.text()
    if annotation_file is None:
        if not text.strip("\ufeff").strip():
            raise AtcError(f"{text_file.path} is empty.")
        return AnnotatedText(stem, text)
    _within_limits(AnnotatedText(text_file.path, text))
    standoff = parse_standoff(annotation_file.text(), text, scheme, annotation_file.path, text_file.path)
    if counted := standoff.counting.description:
        reading.notices.append(
            f"{annotation_file.path}: its offsets are counted {counted}, and were read so."
        )
    reading.foreign_types.update(standoff.foreign_types)
    return standoff.annotate(stem, text)


def _within_limits(document: AnnotatedText) -> AnnotatedText:
    if len(document.text) > MAX_CHARACTERS or len(document.components) > MAX_COMPONENTS:
        limits = f"{MAX_CHARACTERS:,} characters or {MAX_COMPONENTS:,} components"
        raise AtcError(f"{document.name} is past the limit of {limits}. Divide it into several documents.")
    return document
