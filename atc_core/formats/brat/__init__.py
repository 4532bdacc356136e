"""brat standoff: a .txt file, and an .ann file of annotations that point into it."""

from atc_core.documents.annotations import Attribute, ForeignLine, Note, Relation
from atc_core.formats.base import Format
from atc_core.formats.brat.reading import read
from atc_core.formats.brat.writing import write

FORMAT = Format(
    "brat",
    "A .txt and an .ann file for each document. Unedited lines come back as they were.",
    read,
    (".ann",),
    write,
    ".zip",
    holds=(Attribute, Relation, Note, ForeignLine),
)
