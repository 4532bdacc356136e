"""The lines of an .ann file, parsed so that joining them gives the file back."""

import re
from dataclasses import dataclass

from atc_core.documents import Range
from atc_core.formats import limits
from atc_core.support import AtcError

_PHYSICAL_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_ID = re.compile(r"[\ufeff\s]*([TREAMN][0-9]\S*|#\S*|\*)(?:\s|$)")
_OFFSETS = r"[0-9]{1,12}[ \xa0]+[0-9]{1,12}(?:[ \xa0]*;[ \xa0]*[0-9]{1,12}[ \xa0]+[0-9]{1,12}){0,9999}"
# With tabs the fields are unambiguous. Pasting turns tabs into spaces; then the first offsets end the type.
_TEXT_BOUND = (
    re.compile(rf"\s*(\S[^\t]{{0,200}}?)(?<!\s)[ \xa0]+({_OFFSETS})[ \xa0]*\t(.*)", re.DOTALL),
    re.compile(rf"\s*(\S[^\t]{{0,200}}?)(?<!\s)\s+({_OFFSETS})(?:\s(.*))?", re.DOTALL),
)
_MAX_LINES_OF_A_QUOTE = 1000


@dataclass(slots=True)
class Line:
    """One line. `body` follows the id, which a blank line lacks. Only T lines have the last four fields."""

    number: int
    content: str
    ending: str
    id: str = ""
    body: str = ""
    type: str = ""
    type_start: int = 0
    offsets: tuple[Range, ...] = ()
    quote: str = ""

    def refusal(self, file_name: str, cause: str) -> AtcError:
        """The error for this line. A span from another format has no line number."""
        place = f"{file_name}, line {self.number}" if self.number else file_name
        return AtcError(f"{place}{f' ({shorten(self.id)})' if self.id else ''}: {cause}")


def shorten(text: str, limit: int = 120) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} … {text[-limit // 2 :]}"


def parse_lines(standoff: str, file_name: str) -> list[Line]:
    """The lines. One with no id is kept, since it may continue the quoted text above it."""
    if max(standoff.count("\n"), standoff.count("\r")) > limits.MAX_LINES:
        raise limits.past_the_limit(file_name, f"{limits.MAX_LINES:,} lines")
    lines = []
    for number, (content, ending) in enumerate(_PHYSICAL_LINE.findall(standoff), 1):
        line = Line(number, content, ending)
        if start := _ID.match(content):
            line.id, line.body = start[1], content[start.end() :]
            if line.id[0] == "T":
                _parse_text_bound(line, start.end(), file_name)
        if content or ending:
            lines.append(line)
    return lines


def _parse_text_bound(line: Line, body_start: int, file_name: str) -> None:
    fields = _TEXT_BOUND[0].fullmatch(line.body)
    if fields is None or re.search(rf"\s{_OFFSETS}\s", fields[1]):
        fields = _TEXT_BOUND[1].fullmatch(line.body)
    if fields is None:
        raise line.refusal(
            file_name, f"expected a type, a start, an end and the text, but found “{shorten(line.body)}”."
        )
    line.type, line.type_start, line.quote = fields[1], body_start + fields.start(1), fields[3] or ""
    numbers = [int(number) for number in fields[2].replace(";", " ").split()]
    line.offsets = tuple(zip(numbers[::2], numbers[1::2], strict=True))
    for start, end in line.offsets:
        if start > end:
            raise line.refusal(file_name, f"the span starts at {start}, after its end at {end}.")


def join_continuations(lines: list[Line], file_name: str) -> list[Line]:
    """Joins quoted texts that have a real line break. Any other line without an id is refused."""
    joined: list[Line] = []
    last_with_id = -1
    for line in lines:
        if line.id:
            last_with_id = len(joined)
        elif line.content.strip().strip("\ufeff"):
            above = joined[last_with_id] if last_with_id >= 0 else None
            if (
                above is None
                or line.number - above.number > _MAX_LINES_OF_A_QUOTE
                or len(above.quote.strip()) >= sum(end - start for start, end in above.offsets)
            ):
                raise line.refusal(file_name, f"“{shorten(line.content)}” is not a brat annotation.")
            rest = (
                "".join(blank.content + blank.ending for blank in joined[last_with_id + 1 :]) + line.content
            )
            above.content += above.ending + rest
            above.quote += above.ending + rest
            above.ending = line.ending
            del joined[last_with_id + 1 :]
            continue
        joined.append(line)
    return joined
