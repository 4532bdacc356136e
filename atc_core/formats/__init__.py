"""The table of formats."""

from atc_core.formats import brat, component_table, conll, jsonl, label_studio, pdf, tagged, web_page, word
from atc_core.formats.base import Format
from atc_core.formats.tables import essays, excel
from atc_core.formats.tools import json_records

FORMATS: dict[str, Format] = {
    "brat": brat.FORMAT,
    "jsonl": jsonl.FORMAT,
    "csv": component_table.FORMAT,
    "tagged": tagged.FORMAT,
    "label-studio": label_studio.FORMAT,
    "conll": conll.FORMAT,
    "html": web_page.FORMAT,
    "docx": word.FORMAT,
    "pdf": pdf.FORMAT,
    "json": json_records.FORMAT,
    "essay-csv": essays.FORMAT,
    "xlsx": excel.FORMAT,
}

EXPORTS = {name: format_ for name, format_ in FORMATS.items() if format_.write}
READERS = {suffix: f.read for f in FORMATS.values() if f.read for suffix in f.read_suffixes}
