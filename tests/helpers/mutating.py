"""A sample of every input format, and ways of damaging them. The fuzz benchmark uses these too."""

import json
import re
from dataclasses import replace

from atc_core.documents.ballots import Suggestion
from atc_core.documents.layout import body_of
from atc_core.formats import EXPORTS
from atc_core.formats.brat.reading import read_brat
from atc_core.formats.brat.writing import write_standoff
from atc_core.formats.files import InputFile
from atc_core.formats.reading import read_files
from atc_core.formats.writing import as_one_file
from tests.helpers import other_tools
from tests.helpers.making import BENCH_LINKS, BENCHES, ESSAYS, annotated, unzipped, zipped
from tests.helpers.office import word_file_of, workbook
from tests.helpers.pdf import pdf_file, typeset

_FILE_NAME = re.compile(r"\.(txt|ann|jsonl?|docx|pdf|[ct]sv|xlsx|zip)\b", re.IGNORECASE)
_PIECES = [
    *(sign.encode() for sign in '\n\r\t ;,"<>{}[]:-0/\\#*\ufeff\u2028\xa0\u0301😀'),
    *(b"\0", b"\xff", b"\r\n", b"9" * 30, b"null", b"\\ud800", b"\\n", b"T1", b"</AC1>", b"<AC2>", b"../"),
]
_VALUES = [None, True, -1, 0, 3, 1.5, 10**30, "", " ", "\n", "T1", "T1 x", "#", "a\nb", [], [[]], [1], {}]


def rich_document():
    """With every kind of line, every source, and a span in two parts."""
    links = (
        f"{BENCH_LINKS}#1\tAnnotatorNotes T2\tsee “this”\nT8\tPlace 11 20\tbus stops\n"
        "T9\tPremise 0 7;11 14\tBenches bus\nE1\tWait:T8 Theme:T2\n*\tEquiv T1 T4\n"
    )
    document = annotated(BENCHES.replace("Waiting", "Waiting 😀"), links)
    vote = Suggestion("Claim", {"Claim": 3, "Premise": 2}, 0.6)
    first, second, third, fourth, fifth = document.components
    changed = (
        replace(second, source="corrected", blind=True),
        replace(third, source="accepted", suggestion=vote),
        replace(fourth, source="suggested", label="Claim", suggestion=vote),
    )
    return replace(document, components=(first, *changed, fifth))


def samples():
    """For each format that is read, its files by name."""
    document = rich_document()
    written = {name: EXPORTS[name].write([document], ESSAYS) for name in ("brat", "tagged")}
    quoted = document.text.replace('"', '""')
    split = b'"ID";"SET"\r"benches";"TRAIN"\r"other";"TEST"'
    of_tools = {
        name.partition(".")[0]: {name: export.encode()} for name, export in other_tools.EXPORTS.items()
    }
    return (
        written
        | of_tools
        | {
            "pdf": {"benches.pdf": pdf_file(typeset(document.text, lines=2))},
            "json": {"in.jsonl": EXPORTS["jsonl"].write([document], ESSAYS)},
            "label-studio": {"in.json": EXPORTS["label-studio"].write([document], ESSAYS)},
            "docx": {"benches.docx": word_file_of(document.text)},
            "essay-csv": {"in.csv": f'id,text,grade\r\nbenches,"{quoted}",4\r\n'.encode()},
            "xlsx": {"in.xlsx": workbook(essays=[["id", "text"], ["benches", document.text]])},
            "zip": {"in.zip": zipped({"inner.zip": zipped(written["brat"]), "train-test-split.csv": split})},
        }
    )


def _with_another_value(node, random):
    if not (node and isinstance(node, list | dict)) or random.random() < 0.1:
        return random.choice(_VALUES)
    key = random.choice(list(node) if isinstance(node, dict) else range(len(node)))
    node[key] = _with_another_value(node[key], random)
    return node


def _mutated(name, content, random):
    # Most damage to bytes is caught by the container, so half of it goes inside.
    if name.endswith((".zip", ".docx", ".xlsx")) and random.random() < 0.5:
        return zipped(mutate(unzipped(content), random))
    if name.endswith((".json", ".jsonl")) and random.random() < 0.5:
        return json.dumps(_with_another_value(json.loads(content), random)).encode()
    for _ in range(random.choice([1, 1, 2, 5])):
        at = random.randrange(len(content) + 1)
        end = at + random.choice([0, 1, 1, 4, 40])
        lines = content.splitlines(keepends=True)
        number = re.compile(rb"[0-9]+").search(content, at)
        content = random.choice(
            [
                content[:at] + random.choice(_PIECES) + content[end:],
                content[:at] + random.randbytes(end - at) + content[end:],
                content[:at] + content[end:],
                content[:end] + content[at:],
                content[:at],
                b"".join(random.sample(lines, len(lines))),
                content[: number.start()] + b"%d" % random.randrange(300) + content[number.end() :]
                if number
                else content,
            ]
        )
    return content


def mutate(files, random):
    name = random.choice(sorted(files))
    return files | {name: _mutated(name, files[name], random)}


def read_and_check(files, format_):
    """A document must survive storage and an export, and anything else must name its file."""
    reading = read_files([InputFile.of(name, content) for name, content in files.items()], ESSAYS)
    assert reading.documents or reading.refusals or reading.skipped or "in.zip" in files
    assert all(_FILE_NAME.search(refusal) for refusal in reading.refusals), reading.refusals
    for document in reading.documents:
        stored = read_brat(document.name, document.text, write_standoff(document, ESSAYS), ESSAYS)
        assert {c.id: (c.label, c.span.text_in(stored.text).split()) for c in stored.components} == {
            c.id: (c.label, c.span.text_in(stored.text).split()) for c in document.components
        }
        body_of(document.document, True)
    as_one_file(reading.documents, format_, ESSAYS)
    return reading
