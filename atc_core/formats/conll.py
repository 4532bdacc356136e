"""CoNLL BIO: a token and its tag a line, with an empty line between sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

from atc_core.documents import AnnotatedText, Component, LabelScheme
from atc_core.documents.layout import layout_of
from atc_core.documents.text.sentences import find_sentences
from atc_core.formats.base import Documents, Format
from atc_core.formats.brat.reading import UNLABELLED

_UNBROKEN = re.compile(r"[^\s\ufeff]+")


def _owners(document: AnnotatedText) -> tuple[list[Component | None], list[Component]]:
    """Each character's component, and those left out. Of two that overlap, the first or longer one stays."""
    owners: list[Component | None] = [None] * len(document.text)
    left_out = []
    for component in sorted(document.components, key=lambda c: (c.span.start, -c.span.end)):
        if any(any(owners[start:end]) for start, end in component.span.fragments):
            left_out.append(component)
            continue
        for start, end in component.span.fragments:
            owners[start:end] = [component] * (end - start)
    return owners, left_out


def _lines(document: AnnotatedText, scheme: LabelScheme) -> Iterator[str]:
    # Importing `regex` would slow down every command.
    from atc_core.documents.text.words import find_words

    text, (owners, _) = document.text, _owners(document)
    blocks = [block.range for block in layout_of(document.document, scheme.first_line_is_title).blocks]
    sentence_starts = {start for block in blocks for start, _ in find_sentences(text, block)}
    edges = {0, len(text), *sentence_starts, *(e for word in find_words(text, (0, len(text))) for e in word)}
    edges.update(edge for c in document.components for fragment in c.span.fragments for edge in fragment)
    yield from ("-DOCSTART-\tO", "")
    previous, started = None, False
    for token in (t for piece in pairwise(sorted(edges)) for t in _UNBROKEN.finditer(text, *piece)):
        owner = owners[token.start()]
        continues = owner is not None and owner is previous
        # A sentence does not end inside a component, or the next would start with an I tag.
        if started and token.start() in sentence_starts and not continues:
            yield ""
        tag = f"{'I' if continues else 'B'}-{owner.label or UNLABELLED}" if owner else "O"
        yield f"{token[0]}\t{tag}"
        previous, started = owner, True
    yield ""


def write(documents: Documents, scheme: LabelScheme) -> bytes:
    return "".join(f"{line}\n" for document in documents for line in _lines(document, scheme)).encode()


def losses(documents: Documents, scheme: LabelScheme) -> list[str]:
    found = []
    for document in documents:
        if overlapping := [component.id for component in _owners(document)[1]]:
            found.append(
                f"{document.name}: BIO cannot hold overlaps, so it leaves out {', '.join(overlapping)}."
            )
        if parted := [
            c.id
            for c in document.components
            if any(document.text[end:start].strip() for (_, end), (start, _) in pairwise(c.span.fragments))
        ]:
            found.append(
                f"{document.name}: BIO cannot hold gaps, so each part of {', '.join(parted)} is a span."
            )
    return found


FORMAT = Format(
    "CoNLL BIO",
    "A token and its tag a line, to train a tagger. No overlaps, names, spacing, stances, relations or "
    "notes.",
    write=write,
    suffix=".conll",
    losses=losses,
)
