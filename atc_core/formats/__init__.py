"""The table of formats."""

from atc_core.formats import (
    brat,
    component_table,
    conll,
    essay_table,
    excel,
    jsonl,
    label_studio,
    tagged,
    web_page,
    word,
)
from atc_core.formats.base import Format

FORMATS: dict[str, Format] = {
    "brat": brat.FORMAT,
    "jsonl": jsonl.FORMAT,
    "csv": component_table.FORMAT,
    "tagged": tagged.FORMAT,
    "label-studio": label_studio.FORMAT,
    "conll": conll.FORMAT,
    "html": web_page.FORMAT,
    "docx": word.FORMAT,
    "essay-csv": essay_table.FORMAT,
    "xlsx": excel.FORMAT,
}

EXPORTS = {name: format_ for name, format_ in FORMATS.items() if format_.write}
READERS = {suffix: f.read for f in FORMATS.values() if f.read for suffix in f.read_suffixes}
