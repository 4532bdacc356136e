"""The lesson's pieces of HTML. Every text in them is escaped here."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import count

import streamlit as st

from atc_core.documents import Example, LabelScheme
from atc_core.pipeline import Result
from atc_core.prompting.prompts import Prompt, estimate_tokens

Labels = Sequence[str | None]


def heading(title: str, sentences: str) -> None:
    st.html(f"<h2>{escape(title)}</h2><p>{escape(sentences)}</p>")


def chip(label: str | None, scheme: LabelScheme) -> str:
    if not label:
        return '<span class="atc-chip none">no vote</span>'
    style = f"--label: {scheme.colour(label)}"
    return f'<span class="atc-chip" style="{style}">{escape(scheme.display(label))}</span>'


def grid(header: Sequence[str], rows: Sequence[Sequence[str]], kind: str = "") -> None:
    """Draws a table. The header is text, and the cells are HTML."""
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    st.html(f'<div class="atc-grid {kind}">{table}</div>')


def clipped(text: str) -> str:
    return f'<span class="clipped" dir="auto" title="{escape(text)}">{escape(text)}</span>'


def component_cells(example: Example) -> list[str]:
    document = example.document
    return [
        clipped(f"{number}. {span.text_in(document.text)}") for number, span in enumerate(document.spans, 1)
    ]


def winners(result: Result) -> Labels:
    return [found.label if found else None for found in result.suggestions]


def right_answers(example: Example, labels: Labels, scheme: LabelScheme) -> int:
    return sum(
        bool(a) and scheme.fold(a or "") == scheme.fold(b)
        for a, b in zip(labels, example.labels, strict=True)
    )


def side_by_side(example: Example, columns: Mapping[str, Labels], scheme: LabelScheme) -> None:
    """Marks where the last column differs from the first, and puts those rows on top."""
    first, *_, last = columns.values()
    changed = [before != after for before, after in zip(first, last, strict=True)]
    size = len(example.labels)
    scores = " · ".join(
        f"{name}: {right_answers(example, labels, scheme)} of {size} right"
        for name, labels in columns.items()
    )
    st.html(f"<p><b>{sum(changed)} of {size} labels changed.</b> {escape(scores)}.</p>")
    rows = [
        [
            cell,
            *(chip(labels[index], scheme) for labels in columns.values()),
            "<b>◀ changed</b>" * changed[index],
            chip(example.labels[index], scheme),
        ]
        for index, cell in enumerate(component_cells(example))
    ]
    grid(
        ["Component", *columns, "", "Reference"],
        [rows[i] for i in sorted(range(size), key=lambda i: not changed[i])],
    )


def prompt_parts(prompt: Prompt) -> list[tuple[str, str, str]]:
    """Each part's kind, name and text."""
    numbers = count(1)
    examples = [("example", f"Example {next(numbers)}", text) for text in prompt.demonstrations]
    return [
        ("instructions", "Instructions", prompt.instructions),
        *examples,
        ("question", "Question", prompt.question),
    ]


def coloured_prompt(prompt: Prompt, with_bar: bool = True) -> None:
    parts = [(kind, name, text, estimate_tokens(text)) for kind, name, text in prompt_parts(prompt)]
    bar = "".join(
        f'<span class="{kind}" style="flex: {size}">{name}<br>{size:,}</span>'
        for kind, name, _, size in parts
    )
    texts = "".join(f'<pre class="{kind}">{escape(text)}</pre>' for kind, _, text, _ in parts)
    st.html(
        f'<div class="atc-bar">{bar}</div>' * with_bar + f'<div class="atc-prompt" tabindex="0">{texts}</div>'
    )
