"""Each kind of edit, and what it does to a draft. One that does not fit the draft raises AtcError."""

from typing import Annotated

from pydantic import Field

from atc_core.documents.editing.edits.accepting import AcceptRest
from atc_core.documents.editing.edits.base import Undo
from atc_core.documents.editing.edits.labels import Flag, SetLabel, Skip
from atc_core.documents.editing.edits.layout import Rearrange
from atc_core.documents.editing.edits.links import Mend, Relate, SetAttribute, SetNote
from atc_core.documents.editing.edits.spans import Add, Delete, Merge, Nudge, Resize, SpanEdit, Split

__all__ = ["AcceptRest", "Add", "Edit", "Rearrange", "Relate", "SetAttribute", "SetLabel", "SpanEdit", "Undo"]

_OfLabels = SetLabel | AcceptRest | Flag | Skip
_OfSpans = Add | Resize | Nudge | Split | Merge | Delete | Rearrange
_OfLinks = SetAttribute | Relate | SetNote | Mend
Edit = Annotated[_OfLabels | _OfSpans | _OfLinks | Undo, Field(discriminator="kind")]
