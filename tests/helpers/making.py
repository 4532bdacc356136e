"""Small documents for tests."""

import io
import itertools
import re
import zipfile
from pathlib import Path

from atc_core.actions.projects import open_project
from atc_core.actions.team import signing_in
from atc_core.documents.editing.decisions import Decision
from atc_core.documents.scheme import load_scheme
from atc_core.formats.brat.reading import read_brat
from atc_core.formats.files import InputFile
from atc_core.formats.reading import read_files
from atc_core.support.paths import ASSETS

ESSAYS = load_scheme("essays")
POOL = ASSETS / "samples" / "essays" / "pool"
PRACTICE = ASSETS / "samples" / "essays" / "practice"

BENCHES = (
    "Benches at bus stops\n\n"
    "Waiting is part of every journey. I believe that [MajorClaim|every stop needs a bench].\n"
    "First, [Claim|seats bring older riders back], because [Premise|few people can stand for long].\n"
    "In conclusion, [MajorClaim|the town should pay for benches].\n"
)
BENCH_LINKS = "A1\tStance T2 For\nR1\tsupports Arg1:T3 Arg2:T2\t\n"

_sequence = itertools.count(1)


def brat_pair(marked=BENCHES, links=""):
    """The .txt and .ann of a text whose components are marked as [Label|words]."""
    text, lines = "", []
    for index, piece in enumerate(re.split(r"\[(\w+\|(?:\[\w\]|[^\]])*)\]", marked)):
        if index % 2:
            label, piece = piece.split("|", 1)
            lines.append(f"T{len(lines) + 1}\t{label} {len(text)} {len(text) + len(piece)}\t{piece}\n")
        text += piece
    return text, "".join(lines) + links


def annotated(marked=BENCHES, links="", name="benches", scheme=ESSAYS):
    return read_brat(name, *brat_pair(marked, links), scheme)


def write_pair(folder, name="benches", marked=BENCHES, links=""):
    paths = [folder / f"{name}.txt", folder / f"{name}.ann"]
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    for path, content in zip(paths, brat_pair(marked, links), strict=True):
        path.write_bytes(content.encode())
    return paths


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def decision(document_id, kind, on_screen=None, covered=False, **payload):
    edit = {"kind": kind, **payload}
    sender = {"client": "test", "sequence": next(_sequence)}
    return Decision(document_id=document_id, edit=edit, on_screen=on_screen or {}, covered=covered, **sender)


PASSWORD = "a long enough password"


def join(home, name, role="annotator"):
    """Makes an account, and returns its signed-in context."""
    workspace = open_project(home).workspace
    signing_in.create_account(workspace, name, role, PASSWORD)
    person = signing_in.identify(workspace, signing_in.sign_in(workspace, name, PASSWORD), exposed=True)
    return open_project(home, person=person)


CASES = Path(__file__).parents[1] / "fixtures" / "cases"


def reading_of(name, content, options=None):
    return read_files(
        [InputFile.of(name, content.encode() if isinstance(content, str) else content)], ESSAYS, options
    )


def read_one(name, content):
    reading = reading_of(name, content)
    assert not reading.refusals
    [document] = reading.documents
    return document


def refusal_of(name, content):
    reading = reading_of(name, content)
    assert not reading.documents
    [refusal] = reading.refusals
    return refusal
