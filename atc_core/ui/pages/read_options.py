"""What an upload shows about its tables and encodings, and lets the user change."""

from dataclasses import replace

import streamlit as st

from atc_core.formats.base import Reading, ReadOptions, TablePreview
from atc_core.support import counted, one_line
from atc_core.ui.widgets import by_id, say, table

_ENCODINGS = {
    "": "As found",
    "windows-1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "windows-1250": "Central European",
    "windows-1257": "Baltic",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}
_TABLES_SHOWN = 5
_CELL_LENGTH = 140
# In a list of choices, where columns count from 1.
_NO_COLUMN = 0


def options_for(files: object) -> ReadOptions:
    """What the user has chosen for these files. Other files start afresh."""
    if st.session_state.get("read options", (None,))[0] != files:
        st.session_state["read options"] = files, ReadOptions()
    options: ReadOptions = st.session_state["read options"][1]
    return options


def _choose(options: ReadOptions) -> None:
    st.session_state["read options"] = st.session_state["read options"][0], options


def show(reading: Reading) -> None:
    if reading.encodings:
        _encoding(reading)
    # Those that wait for a choice must be among the ones shown.
    waiting = {
        each.where for each in reading.tables if each.texts is None or each.where in reading.options.columns
    }
    tables = sorted(reading.tables, key=lambda each: each.where not in waiting)
    for preview in tables[: max(_TABLES_SHOWN, min(len(waiting), 10 * _TABLES_SHOWN))]:
        with st.container(border=True):
            _table(preview, reading.options)
    if len(tables) > max(_TABLES_SHOWN, len(waiting)):
        say(
            "info",
            f"These files have {counted(len(tables), 'table')}. To see the others, add fewer at a time.",
        )


def _encoding(reading: Reading) -> None:
    def change(encoding: str) -> None:
        _choose(replace(st.session_state["read options"][1], encoding=encoding or None))

    chosen = reading.options.encoding or ""
    st.selectbox("Encoding", width=320, **by_id("encoding", _ENCODINGS, chosen, change))
    texts = (line for each in reading.documents for line in (each.name, *each.text.split(". ")))
    if sample := next((line for line in texts if not line.isascii()), None):
        st.text(f"Check the letters: {one_line(sample)[: 2 * _CELL_LENGTH]}")


def _table(preview: TablePreview, options: ReadOptions) -> None:
    st.text(preview.where)
    names = {
        n: f"{n}: {heading[:60]}" if heading else f"Column {n}"
        for n, heading in enumerate(preview.headings, 1)
    }
    texts, named = (_NO_COLUMN if at is None else at + 1 for at in (preview.texts, preview.names))

    def change(texts: int, named: int) -> None:
        if texts:
            columns = {**options.columns, preview.where: (texts - 1, named - 1 if named else None)}
            _choose(replace(options, columns=columns))

    left, right = st.columns(2)
    choices = names if texts else {_NO_COLUMN: "Choose a column"} | names
    left.selectbox("Texts", **by_id(f"texts {preview.where}", choices, texts, lambda new: change(new, named)))
    right.selectbox(
        "Names",
        disabled=not texts,
        **by_id(
            f"names {preview.where}",
            {_NO_COLUMN: "None: number them"} | names,
            named,
            lambda new: change(texts, new),
        ),
    )
    shown = [number for number in (named, texts) if number] if texts else list(names)[:8]
    rows = [[_clipped(row[number - 1]) for number in shown] for row in preview.rows]
    table(rows, [names[number] for number in shown])


def _clipped(cell: str) -> str:
    line = one_line(cell[: 2 * _CELL_LENGTH])
    return line if len(line) <= _CELL_LENGTH else f"{line[:_CELL_LENGTH]}…"
