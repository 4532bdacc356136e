"""Label Studio's JSON: people's labels are its annotations, and a model's are its predictions."""

from atc_core.documents.annotations import Attribute, Note, Relation
from atc_core.formats.base import Format
from atc_core.formats.label_studio.writing import interface, losses, write

FORMAT = Format(
    "Label Studio",
    "Tasks with your labels as annotations and the model’s as predictions. No lines of other schemes.",
    write=write,
    suffix=".json",
    marks_sources=True,
    holds=(Attribute, Relation, Note),
    losses=losses,
    setup=interface,
)
