"""The tables of the PERSUADE corpus and of the Feedback Prize: one discourse element a row."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from atc_core.documents import Range
from atc_core.formats import limits
from atc_core.formats.base import NoDocuments, Reading
from atc_core.formats.brat.lines import shorten
from atc_core.formats.marks import Mark, add_marked
from atc_core.formats.tables.rows import Row, find_heading, heading_key
from atc_core.formats.tools.spelling import relation
from atc_core.support import AtcError, counted

HEADING = "discoursetype"
_IDS = ("essayidcomp", "essayid", "id")
_ATTACKING = ("Counterclaim", "Rebuttal")

Element = Mapping[str, str]


def is_its_table(rows: Sequence[Row]) -> bool:
    return find_heading(rows, [HEADING]) is not None


def add_table(reading: Reading, where: str, rows: Sequence[Row]) -> None:
    (_, headings), *rows = rows[find_heading(rows, [HEADING]) :]
    keys = list(map(heading_key, headings))
    if not rows:
        raise NoDocuments(f"{where} has no rows below its header.")
    if not (id_ := next((key for key in _IDS if key in keys), None)):
        raise AtcError(f"{where} has discourse elements, but no column “essay_id_comp”, “essay_id” or “id”.")
    essays: dict[str, list[Element]] = defaultdict(list)
    for _, cells in rows:
        element = defaultdict(str, zip(keys, cells, strict=False))
        essays[element[id_].strip()].append(element)
    limits.check_records(where, len(essays))
    beside = {file.name[: -len(file.suffix)]: file for file in reading.files if file.suffix == ".txt"}
    if "fulltext" not in keys and beside.keys().isdisjoint(essays):
        raise AtcError(f"{where} has discourse elements without their essays. Add the .txt files with it.")
    unmatched = 0
    for name, elements in essays.items():
        with reading.attempt():
            text = next((each["fulltext"] for each in elements if each["fulltext"].strip()), "")
            if not text and name in beside:
                text = reading.decode(beside[name])
                reading.annotated_elsewhere.add(beside[name].stem)
            if not (text and name):
                raise AtcError(f"{where}: the essay “{shorten(name)}” has no text. Add its .txt file.")
            unmatched += _add_essay(reading, f"{where}, essay {shorten(name)}", name, text, elements)
    if unmatched:
        reading.notices.append(
            f"{where}: the essays do not have the text of {counted(unmatched, 'element')}, so their offsets "
            "were used."
        )


def _add_essay(reading: Reading, where: str, name: str, text: str, all_rows: Sequence[Element]) -> int:
    """Returns how many elements' texts were not found."""
    elements = [each for each in all_rows if each["discoursetype"].strip() not in ("", "Unannotated")]
    limits.check_text(where, text)
    limits.check_spans(where, (() for _ in elements))
    marks, unmatched, position = [], 0, 0
    for number, element in enumerate(elements):
        start, end = _offset(element["discoursestart"]), _offset(element["discourseend"])
        found = _find(element["discoursetext"], text, position if start is None else start)
        if not found:
            if start is None or end is None or not text[start:end].strip():
                raise AtcError(f"{where} does not have the text “{shorten(element['discoursetext'])}”.")
            part, unmatched = text[start:end], unmatched + bool(element["discoursetext"].strip())
            found = start + len(part) - len(part.lstrip()), start + len(part.rstrip())
        marks.append(Mark(f"element {number}", (found,), element["discoursetype"]))
        position = found[1]
    links = [
        relation("attacks" if mark.label in _ATTACKING else "supports", mark.id, marks[at].id, reading.scheme)
        for mark, at in zip(marks, _parents(elements), strict=True)
        if at is not None and marks[at] is not mark
    ]
    add_marked(reading, where, name, text, marks, links)
    return unmatched


def _offset(cell: str) -> int | None:
    found = re.fullmatch(r"\s*([0-9]{1,9})(?:[.,]0*)?\s*", cell)
    return int(found[1]) if found else None


def _id(cell: str) -> str:
    return re.sub(r"[.,]0+$", "", cell.strip())


def _find(quote: str, text: str, near: int) -> Range | None:
    """The nearest place that has these words. The published offsets are often a few characters off."""
    if not (words := quote.split()):
        return None
    if (start := text.find(quote.strip(), max(0, near - 2), near + len(quote) + 2)) >= 0:
        return start, start + len(quote.strip())
    places = (found.span() for found in re.finditer(r"\s+".join(map(re.escape, words)), text))
    return min(places, key=lambda place: abs(place[0] - near), default=None)


def _parents(elements: Sequence[Element]) -> list[int | None]:
    """What each element bears on. A spreadsheet rounds the long ids, so the quoted text comes first."""
    by_text = {each["discoursetext"].strip(): at for at, each in enumerate(elements) if each["discoursetext"]}
    ids = [_id(each["discourseid"]) for each in elements]
    uses = Counter(ids)
    by_id = {id_: at for at, id_ in enumerate(ids) if id_ and uses[id_] == 1}
    return [
        by_text.get(each["hierarchicaltext"].strip(), by_id.get(_id(each["hierarchicalid"])))
        for each in elements
    ]
