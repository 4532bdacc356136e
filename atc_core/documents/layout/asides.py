"""What a reader's eye passes over or fills in: citations, note marks, line breaks and missing spaces."""

import re
from collections.abc import Iterator

from atc_core.documents import Range
from atc_core.documents.layout.rewriting import Replacement, Rewriting
from atc_core.documents.text.hyphens import Spellings
from atc_core.documents.text.sentences import NOTE_MARK, RAISED_DIGITS, STOPS

_YEAR = r"\b(?:(?:1[5-9]|20)\d\d[a-z]?\b|n\.d\.)"
_PAGES = r"(?:(?:pp?|S|para?|ch)\.\s*)?\d{1,4}(?:\s?[–-]\s?\d{1,4})?(?:\s?ff?\.)?"
# A citation with no name in it.
_NAMELESS = re.compile(
    rf"{_YEAR}(?:[,:]\s*{_PAGES})?|(?:pp?|S)\.\s*{_PAGES}|(?i:ibid|ebd)\.?(?:,?\s*{_PAGES})?|https?://\S+"
)
# The words of a citation that are in lower case.
_SMALL_WORD = re.compile(
    "see|also|e|g|cf|vgl|as|cited|qtd|in|and|und|et|al|y|of|for|on|the|van|von|der|de|la|pp?|para|ch|ff?|n|d"
    "|personal|communication"
)
_WORD, _TITLE = re.compile(r"\b[^\W\d_]+"), re.compile(r"[\"“][^\"”]*[\"”]")
_NOT_IN_CITATIONS = re.compile(r"[=<>%±?!]|\d\.\d")
_BRACKETS = re.compile(r"\(([^()]{3,300})\)|\[([^][]{8,300})\]")
_MARK = re.compile(
    rf"(?:{NOTE_MARK})(?:(?:, ?|[–-])?(?:{NOTE_MARK}))*|\.(?<=[a-z]{{2}}.)(\d{{1,2}})(?=\s*[A-Z]|\s*$)"
    r"|[*†‡](?<=[a-z][.,].)|\((?<=[a-z][.,].)\d{1,2}\)"
)
# A raised digit after these is a power.
_UNIT = re.compile(r"(?:\d|\b\w{1,2})$")
_NO_SPACE = re.compile(r"[.!?,;:](?<!&amp;)(?:[\"”)](?=[A-Z]))?(?=[^\W\d_]|(?<=[a-z],)\d)")
_LINE_BREAK = re.compile(r"[\r\n\f\u2028\u2029][\s>]*")
_INVISIBLE = re.compile("[\xad\u200b]+")
_LIST_MARK = re.compile(r"(?:[•◦▪‣●○■·*>]|[-–](?= ))\s*")


def cleaning(text: str, block: Range, spellings: Spellings | None = None) -> Iterator[Replacement]:
    """The replacements that make a block read as one clean line."""
    first, last = block
    yield from asides(text, block)
    for found in _LINE_BREAK.finditer(text, first, last):
        yield line_break(text, found.start(), found.end(), spellings or Spellings(""))
    yield from ((*found.span(), "") for found in _INVISIBLE.finditer(text, first, last))
    yield from ((at, at, " ") for at in _missing_spaces(text, block))
    if found_mark := _LIST_MARK.match(text, first, last - 1):
        yield *found_mark.span(), ""


def asides(text: str, block: Range) -> Iterator[Replacement]:
    """The replacements that take out citations and note marks."""
    first, last = block
    for start, end in (*_citations(text, block), *_marks(text, block)):
        while start > first and text[start - 1].isspace():
            start -= 1
        parts_words = first < start and end < last and text[end].isalnum()
        yield start, end, " " if parts_words else ""


def unwrapped(text: str, spellings: Spellings) -> str:
    """The lines as one."""
    breaks = (line_break(text, *found.span(), spellings) for found in re.finditer("\n", text))
    return Rewriting(text, (0, len(text)), breaks).text


def line_break(text: str, start: int, end: int, spellings: Spellings) -> Replacement:
    """What joins the lines on either side of that range."""
    while start and text[start - 1] in " \t":
        start -= 1
    if text[start - 1 : start] == "\xad":
        return start - 1, end, ""
    if text[start - 1 : start] == "-" and text[start - 2 : start - 1].isalnum():
        return (
            start - spellings.breaks_word(text[max(0, start - 40) : start - 1], text[end : end + 40]),
            end,
            "",
        )
    return start, end, " "


def _citations(text: str, block: Range) -> Iterator[Range]:
    for found in _BRACKETS.finditer(text, *block):
        start, end = found.span()
        before, after = (
            text[max(block[0], start - 3) : start].rstrip()[-1:],
            text[end : min(end + 1, block[1])],
        )
        follows_stop = bool(before) and before in STOPS
        if _is_citation(found[1] or found[2], closes=follows_stop or after in STOPS):
            yield start, end + (follows_stop and after == ".")


def _is_citation(inner: str, closes: bool) -> bool:
    """“(Ash 14)” looks like “(Grade 3)”, so without a year it counts only if it `closes` a sentence."""
    if _NAMELESS.fullmatch(inner):
        return True
    words = _WORD.findall(_TITLE.sub("Title", inner))
    names = [word for word in words if not _SMALL_WORD.fullmatch(word)]
    if not names or any(name.islower() for name in names) or _NOT_IN_CITATIONS.search(inner):
        return False
    is_short = len(names) <= 3 and all(name[1:].islower() for name in names) and not inner[0].isdigit()
    return bool(re.search(_YEAR, inner)) or (closes and is_short)


def _marks(text: str, block: Range) -> Iterator[Range]:
    for found in _MARK.finditer(text, *block):
        start = found.start(1) if found[1] else found.start()
        is_power = found[0][0] in RAISED_DIGITS and _UNIT.search(text[max(0, start - 3) : start])
        if not (is_power or text.startswith(" =", found.end())):
            yield start, found.end()


def _missing_spaces(text: str, block: Range) -> Iterator[int]:
    """Where a word follows a sign with no space. Abbreviations and addresses stay whole."""
    for found in _NO_SPACE.finditer(text, *block):
        start, end = found.span()
        before, after = text[max(0, start - 2) : start], text[end : end + 3]
        if (
            len(before) < 2
            or before[-1].isspace()
            or not (after[0].isupper() or after[0].islower() or after[0].isdigit())
        ):
            continue
        ends_word = before.isalnum() or before[-1] in ")]”\"%'’" or before[0] in "'’"
        starts_sentence = after[0].isupper() and after[1:2] != "."
        if found[0][0] in ",;" or (ends_word and (starts_sentence or found[0][0] in "!?:")):
            yield end
