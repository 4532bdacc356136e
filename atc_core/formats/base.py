"""What a format is, and what its reader fills."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from atc_core.documents import AnnotatedText, LabelScheme
from atc_core.documents.annotations import ForeignLine
from atc_core.formats import limits
from atc_core.formats.files import InputFile
from atc_core.support import AtcError


class NoDocuments(AtcError):
    """The file holds something else. It is skipped where it may be a side file, and otherwise refused."""


class Overfull(Exception):
    """The import as a whole is too large, so no further file is read."""


@dataclass(frozen=True)
class ReadOptions:
    """What a user may say about the files, in place of what is worked out."""

    # For the files that are not Unicode.
    encoding: str | None = None
    # A heading, a number from 1, or a letter.
    text_column: str | None = None
    name_column: str | None = None
    # By `TablePreview.where`: the indices of the columns of the texts and of the names.
    columns: Mapping[str, tuple[int, int | None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            b"a".decode(self.encoding or "utf-8", "ignore")
        except LookupError as error:
            raise AtcError(f"“{self.encoding}” is not an encoding. Try one such as windows-1252.") from error


@dataclass(frozen=True)
class TablePreview:
    """A table's first rows, and the columns that are read. `texts` is None while that is in doubt."""

    where: str
    headings: list[str]
    rows: list[list[str]]
    texts: int | None
    names: int | None


@dataclass
class Reading:
    """The documents of one import, and all that there is to tell about it."""

    scheme: LabelScheme
    options: ReadOptions = field(default_factory=ReadOptions)
    documents: list[AnnotatedText] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    foreign_types: Counter[str] = field(default_factory=Counter)
    # Every label that a format other than brat gives, as it is spelled there.
    given_labels: Counter[str] = field(default_factory=Counter)
    has_brat: bool = False
    annotation_conf: InputFile | None = None
    # What a train-test-split.csv says: for each name without its folders, whether it is for training.
    split: dict[str, bool] = field(default_factory=dict)
    tables: list[TablePreview] = field(default_factory=list)
    # By path, the encoding of each file that is not Unicode.
    encodings: dict[str, str] = field(default_factory=dict)
    # All the files, while they are being read, and the names of the texts that a table annotates.
    files: Sequence[InputFile] = ()
    annotated_elsewhere: set[str] = field(default_factory=set)
    _characters: int = 0

    def decode(self, file: InputFile, limit: int = limits.MAX_TEXT_BYTES) -> str:
        """The text of a file that may have any encoding."""
        import chardet

        content = file.read(limit)
        encoding = chardet.detect(content, max_bytes=len(content) or 1)["encoding"] or "UTF-8"
        # A text keeps UTF-8's byte-order mark, which brat's offsets count.
        encoding = encoding.lower().removesuffix("-sig")
        if not encoding.startswith(("utf", "ascii")):
            self.encodings[file.path] = encoding = self.options.encoding or encoding
        return InputFile.of(file.path, content).text(limit, encoding)

    def add(self, document: AnnotatedText) -> None:
        self._characters += len(document.text) + len(document.standoff or "")
        self.documents.append(document)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Wraps the reading of one file or record, so that a broken one is refused and the rest load."""
        try:
            yield
        except AtcError as error:
            self.refusals.append(str(error))
        if (
            len(self.documents) + len(self.refusals) > limits.MAX_DOCUMENTS
            or self._characters > limits.MAX_UNPACKED_BYTES
        ):
            raise Overfull

    @property
    def needs_another_scheme(self) -> bool:
        return bool(self.foreign_types) and not any(c.label for d in self.documents for c in d.components)


Documents = Sequence[AnnotatedText]


@dataclass(frozen=True)
class Format:
    title: str
    description: str
    read: Callable[[InputFile, Reading], None] | None = None
    read_suffixes: tuple[str, ...] = ()
    write: Callable[[Documents, LabelScheme], bytes | dict[str, bytes]] | None = None
    # Of an export. A format of many files has `.zip`, and its writer returns them by name.
    suffix: str = ""
    # Only a format that says where each label came from may carry suggestions from the app.
    marks_sources: bool = False
    # The kinds of link that an export keeps.
    holds: tuple[type, ...] = ()
    # What else an export of these documents leaves out, a sentence each.
    losses: Callable[[Documents, LabelScheme], list[str]] | None = None
    # What the next tool must be given before it can open the export.
    setup: Callable[[LabelScheme], str] | None = None

    @property
    def holds_everything(self) -> bool:
        return ForeignLine in self.holds
