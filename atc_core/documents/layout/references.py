"""Finding a list of references by the look of its entries, and notes by their marks."""

import re
from collections.abc import Container, Sequence

from atc_core.documents.text.sentences import RAISED_DIGITS, last_stop

_NAME = r"(?:(?:van|von|der|den|de|la|di) )*[^\W\d_a-z][\w'’-]+"
_INITIAL = r"[^\W\d_a-z]"
_NUMBER = r"(?:\[\w{1,8}\]|\d{1,3}[.)]?|[•*-])\s+"
_ENTRY_START = re.compile(
    rf"(?:{_NUMBER})?(?:"
    # Alder, J.   Alder, Jane.   Alder JK,   J. Alder   Jane Alder, Max Birch   Town Council (2019)
    rf"{_NAME}(?: {_NAME})?, ?(?:{_INITIAL}\b\.?(?! [a-z]{{2}})"
    rf"|{_NAME}(?: {_NAME})?(?: {_INITIAL})? ?[.,:;(/])"
    rf"|{_NAME} {_INITIAL}{{1,3}}(?:[.,:;]| \()|(?:{_INITIAL}\. ?-?){{1,3}}{_NAME}"
    rf"|{_NAME}(?: {_INITIAL}\.)? {_NAME}(?:[.,]| and | & )"
    rf"|[^.!?()]{{2,80}}\.? \((?:\d{{4}}|n\.d|o\. ?J)[^)]*\)[.:]"
    r"|[\"“„][^\"“”]{5,200}[.?!,][\"”“])"
)
_ADDRESS = re.compile(r"https?://|www\.|\bdoi\b|\bISBN\b", re.IGNORECASE)
_DATE = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|\bn\.d\.")
# Prose has its dates in citations.
_CITED = re.compile(r"\([^\d():][^():]*\)")
_SIGN = re.compile(r"[.:;(/]|\d+")
_HEADING = re.compile(
    r"[\W\d]*(?:references?(?: list)?|works? cited|bibliogra\w+|sources|(?:foot|end)?notes|literatur\w*"
    r"|quellen\w*|références|referencias)\W*",
    re.IGNORECASE,
)
_NOTE_START = re.compile(rf"\[\^?\d{{1,3}}\]|[{RAISED_DIGITS}]{{1,3}}")
# Signs and numbers for each word: prose has about 0.1.
_DENSE = 0.25
_SHORTEST_PROSE = 200


def _is_dense(passage: str) -> bool:
    return len(_SIGN.findall(passage)) >= _DENSE * len(passage.split())


def _is_sourced(passage: str) -> bool:
    return bool(_DATE.search(_CITED.sub("", passage)) or _ADDRESS.search(passage))


def starts_entry(line: str) -> bool:
    return bool(_ENTRY_START.match(line)) and _is_entry(line)


def _is_entry(passage: str) -> bool:
    if not (_is_sourced(passage) and _is_dense(passage)):
        return False
    words = passage.split()
    is_address = bool(_ADDRESS.search(passage)) and len(words) < 4
    small = sum(word.isalpha() and word.islower() for word in words)
    return is_address or (small < 0.7 * len(words) and bool(_ENTRY_START.match(" ".join(words[:40]))))


def _is_heading(passage: str) -> bool:
    return len(passage) < 40 and last_stop(passage) in ("", ":") and not _is_dense(passage.strip(":"))


def find_references(passages: Sequence[str], headings: Container[int]) -> set[int]:
    """The indices of the passages in a list of references. `headings` has those of the known headings."""
    found: set[int] = set()
    # No text begins with its references.
    at = next(
        (at + 1 for at, each in enumerate(passages) if last_stop(each) and not _is_entry(each)), len(passages)
    )
    while at < len(passages):
        if _begins_list(passages, at):
            end = _list_end(passages, at, headings)
            found.update(range(at, end))
            at = end
        at += 1
    return found


def _begins_list(passages: Sequence[str], at: int) -> bool:
    before, passage, following = passages[at - 1], passages[at], passages[at + 1 : at + 4]
    is_long = len(passage) >= _SHORTEST_PROSE
    if len(before) < 40 and _HEADING.fullmatch(before):
        # In a table of contents, the text comes next.
        return not is_long or _is_sourced(passage) or at > len(passages) / 2
    if _is_entry(passage):
        return not following or any(map(_is_entry, following)) or (_is_heading(before) and not is_long)
    is_late = at > len(passages) / 2 and _is_heading(before)
    return is_late and not is_long and _is_sourced(passage) and _is_dense(passage)


def _list_end(passages: Sequence[str], start: int, headings: Container[int]) -> int:
    """The list runs up to an appendix or more of the text."""
    announced = _HEADING.fullmatch(passages[start - 1][:99])
    for at in range(start + 1, len(passages)):
        passage = passages[at]
        may_be_entry = _is_dense(passage) or (announced and _is_sourced(passage))
        is_prose = len(passage) >= _SHORTEST_PROSE and not may_be_entry
        if (is_prose or at in headings) and not any(map(_is_entry, passages[at + 1 : at + 4])):
            return at - (is_prose and at > start + 1 and _is_heading(passages[at - 1]))
    return len(passages)


def find_notes(passages: Sequence[str]) -> set[int]:
    """The indices of the passages that begin with a note's mark which an earlier one has."""
    found, marks = set(), set()
    for at, passage in enumerate(passages):
        if (mark := _NOTE_START.match(passage)) and mark[0] in marks:
            found.add(at)
        else:
            marks.update(_NOTE_START.findall(passage))
    return found
