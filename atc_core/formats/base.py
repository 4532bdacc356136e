"""What a format is, and what its reader fills."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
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


@dataclass
class Reading:
    """The documents of one import, and all that there is to tell about it."""

    scheme: LabelScheme
    documents: list[AnnotatedText] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    foreign_types: Counter[str] = field(default_factory=Counter)
    has_brat: bool = False
    annotation_conf: InputFile | None = None
    # What a train-test-split.csv says: for each name without its folders, whether it is for training.
    split: dict[str, bool] = field(default_factory=dict)
    _characters: int = 0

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
