"""One evaluation in full."""

import plotly.graph_objects as go
import streamlit as st

from atc_core.actions import ProjectContext
from atc_core.actions.blindness import admit_texts
from atc_core.documents.ballots import Price
from atc_core.evaluation.confidence import Confidence, judge_confidence
from atc_core.evaluation.records import Evaluation
from atc_core.evaluation.scores import folded
from atc_core.evaluation.tables import Row, describe_edits, describe_settings, link_rows, summary
from atc_core.support import counted
from atc_core.ui.widgets import say, say_each, table
from atc_core.ui.widgets.charts import BLUE, GREY, show_chart

_PERCENT = {"tickformat": ".0%", "range": [0, 1.03]}


class Details:
    def __init__(self, run: Evaluation) -> None:
        self.run = run
        self.figures = summary(run)
        self.confidence = None if run.recipe.find_spans else judge_confidence(run.outcomes, run.recipe.scheme)


def show_run(context: ProjectContext, details: Details) -> None:
    run, figures, recipe = details.run, details.figures, details.run.recipe
    st.subheader("The run in full")
    left_out = f" Left out: {run.left_out:,}, whose labels are not all imported or blind." * bool(
        run.left_out
    )
    usage = f" {run.usage.describe(Price())}." * bool(run.usage.requests)
    st.text(
        f"{recipe.settings.model} ({describe_settings(recipe)}) on "
        f"{counted(len(run.documents), 'document')}, in {run.seconds:.1f} s.{usage}{left_out}"
    )
    if run.incomplete:
        say("warning", f"{run.incomplete}. These figures say little about the model. Run it again to resume.")
    say_each("warning", "Some rounds abstained. A component with no vote counts as wrong.", run.reasons)
    shown = {
        "Macro-F1": f"{figures['macro_f1']:.3f}",
        "Its 95% interval": "{:.3f}–{:.3f}".format(*figures["macro_f1_interval"]),
    }
    if recipe.find_spans:
        shown |= {
            "Exact-span F1": f"{figures['exact_span_f1']:.3f}",
            "With its type": f"{figures['typed_span_f1']:.3f}",
        }
    else:
        shown["Accuracy"] = f"{figures['accuracy']:.3f}"
    if "edits" in figures:
        shown["Edits a document"] = f"{figures['edits_per_document']:.1f}"
    with st.container(horizontal=True):
        for name, value in shown.items():
            st.metric(name, value, border=True, width="content")
    left, right = st.columns([2, 3], gap="large")
    with left:
        rows = [
            (name, *(f"{label[part]:.3f}" for part in ("precision", "recall", "f1")))
            for name, label in figures["labels"].items()
        ]
        table(rows, ["Label", "Precision", "Recall", "F1"])
        if links := link_rows(figures):
            table(links[1:], links[0])
        st.text(describe_edits(figures))
    with right:
        cell = _confusion(list(figures["labels"]), figures["confusion"])
    if cell:
        _components_in(context, run, cell)
    if details.confidence:
        _confidence(details.confidence)

    def whole_record() -> str:
        admit_texts(context, (document.fingerprint for document in run.documents))
        return run.model_dump_json()

    st.download_button(
        "Download this run",
        whole_record,
        "run.json",
        on_click="ignore",
        help="Every outcome, and all that is needed to repeat it. Its documents then count as seen.",
    )


def _confusion(labels: list[str], counts: list[list[int]]) -> tuple[str, str] | None:
    """Draws the confusion matrix, and returns the cell that was clicked."""
    names = [*labels, ""]
    columns = [index for index, name in enumerate(names) if name or any(row[index] for row in counts)]
    clicked = None
    corner, *headings = st.columns(len(columns) + 1, gap="xsmall")
    corner.caption("Gold ↓ Model →")
    for heading, index in zip(headings, columns, strict=True):
        heading.text(names[index] or "none", text_alignment="center", width="stretch")
    for row, (gold, its_counts) in enumerate(zip(names, counts, strict=True)):
        if gold or any(its_counts):
            heading, *cells = st.columns(len(columns) + 1, gap="xsmall", vertical_alignment="center")
            heading.text(gold or "none")
            for cell, index in zip(cells, columns, strict=True):
                count = its_counts[index]
                label = f"**{count:,}**" if row == index else f"{count:,}"
                if cell.button(label, key=f"cell-{row}-{index}", width="stretch", disabled=not count):
                    clicked = gold, names[index]
    st.caption("Click a count to read its components. Their documents can then no longer be done blind.")
    return clicked


def _components_in(context: ProjectContext, run: Evaluation, cell: tuple[str, str]) -> None:
    found = [
        (d, outcome)
        for d in run.documents
        for outcome in d.outcomes
        if folded(outcome, run.recipe.scheme) == cell
    ]
    admit_texts(context, (document.fingerprint for document, _ in found))
    rows: list[Row] = [
        {"Document": document.name, "Component": outcome.text, "Confidence": round(outcome.confidence, 2)}
        for document, outcome in found
    ]
    st.text(f"{cell[0] or 'No component'}, taken for {cell[1] or 'none'}: {counted(len(rows), 'component')}")
    st.dataframe(
        sorted(rows, key=lambda row: row["Confidence"], reverse=True),
        column_config={"Component": st.column_config.TextColumn(width=620)},
    )


def _confidence(found: Confidence) -> None:
    left, right = st.columns(2, gap="large")

    def beside_the_diagonal(name: str) -> go.Figure:
        return go.Figure(
            go.Scatter(x=[0, 1], y=[0, 1], name=name, mode="lines", line={"color": GREY, "dash": "dot"})
        )

    with left:
        st.write(f"**Is its confidence right?** On average it is {found.calibration_error:.1%} off.")
        figure = beside_the_diagonal("Perfect").add_scatter(
            x=[each.confidence for each in found.bins],
            y=[each.accuracy for each in found.bins],
            text=[counted(each.components, "component") for each in found.bins],
            name="This run",
            line_color=BLUE,
        )
        show_chart(
            figure,
            xaxis={"title": "Confidence"} | _PERCENT,
            yaxis={"title": "Share that is right"} | _PERCENT,
        )
    if not found.errors_found[-1]:
        right.write("**It made no errors** for checking to find.")
        return
    with right:
        st.write(f"**Checking the least sure 30%** finds {found.errors_found[30]:.0%} of its errors.")
        figure = beside_the_diagonal("Checking at random").add_scatter(
            x0=0, dx=0.01, y=found.errors_found, name="Least sure first", line_color=BLUE
        )
        show_chart(
            figure,
            xaxis={"title": "Components checked"} | _PERCENT,
            yaxis={"title": "Errors found"} | _PERCENT,
        )
