"""A text's layout as ranges over it, and the body that models read."""

from atc_core.documents.layout.body import Body, SpanPosition, body_of, body_text, title_of
from atc_core.documents.layout.finding import Layout, display_blocks, layout_of

__all__ = [
    "Body",
    "Layout",
    "SpanPosition",
    "body_of",
    "body_text",
    "display_blocks",
    "layout_of",
    "title_of",
]
