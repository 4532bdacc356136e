"""Runs side by side with the published figures, as rows, CSV and Markdown."""

import csv
import io
import re
import tomllib
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from typing import Any

from atc_core.documents import LabelScheme, RunSettings
from atc_core.documents.presets import presets
from atc_core.evaluation.arguments import mean_edits, score_links
from atc_core.evaluation.confidence import judge_confidence
from atc_core.evaluation.intervals import macro_f1_interval, span_f1_intervals
from atc_core.evaluation.records import Evaluation, Recipe
from atc_core.evaluation.scores import score, score_spans
from atc_core.formats.component_table import as_text
from atc_core.models import create_model
from atc_core.support import ASSETS, one_line

Row = dict[str, Any]


@cache
def published(scheme: LabelScheme) -> list[Row]:
    rows: list[Row] = tomllib.loads((ASSETS / "published.toml").read_text("utf-8")).get(scheme.samples, [])
    return rows


def describe_settings(recipe: Recipe) -> str:
    """The settings that the model reads: the selector, k, n and seed, and others if not the default."""
    defaults, read = RunSettings().model_dump(), create_model(recipe.scheme, recipe.settings).settings_read()
    return ", ".join(
        f"{name}={value}"
        for name, value in read.items()
        if name != "model" and (name in ("selector", "k", "n", "seed") or value != defaults[name])
    )


def summary(run: Evaluation) -> Row:
    """Every figure of one run."""
    scheme, outcomes = run.recipe.scheme, run.outcomes
    figures = asdict(score(outcomes, scheme)) | {"macro_f1_interval": macro_f1_interval(run)}
    if run.recipe.find_spans:
        figures |= asdict(score_spans(outcomes, scheme))
        figures |= {f"{name}_interval": interval for name, interval in span_f1_intervals(run).items()}
    else:
        confidence = judge_confidence(outcomes, scheme)
        figures["calibration_error"] = confidence.calibration_error
        figures["errors_in_least_sure_percent"] = {
            share: confidence.errors_found[share] for share in range(10, 60, 10)
        }
    if edits := mean_edits(run.documents):
        figures |= {"edits_per_document": sum(edits.values()), "edits": edits}
    for name in ("links", "links_given_labels"):
        if scores := score_links([getattr(document, name) for document in run.documents]):
            figures[name] = {kind: asdict(found) for kind, found in scores.items()}
    facts = {"documents": len(run.documents), "left_out": run.left_out, "seconds": run.seconds}
    facts |= {"incomplete": bool(run.incomplete)}
    return figures | facts | {"usage": asdict(run.usage), "settings": run.recipe.settings.model_dump()}


def run_row(run: Evaluation) -> Row:
    recipe, figures = run.recipe, summary(run)
    preset = next(
        (name for name, row in presets().items() if row.applied_to(recipe.settings) == recipe.settings), None
    )
    theirs = [
        f"{row['macro_f1']:.3f} ({row['model']})"
        for row in published(recipe.scheme)
        if preset and row.get("preset") == preset
    ]
    task = [
        f"{figures['documents']} documents",
        "5-fold" * recipe.cross_validated,
        "plain text" * recipe.find_spans,
        run.incomplete,
    ]
    return {
        "Model": recipe.settings.model,
        "Settings": describe_settings(recipe),
        "Scored on": ", ".join(filter(None, task)),
        "Macro-F1": round(figures["macro_f1"], 3),
        "95% interval": "{:.3f}–{:.3f}".format(*figures["macro_f1_interval"]),
        **{name: round(label["f1"], 3) for name, label in figures["labels"].items()},
        "Accuracy": round(figures["accuracy"], 3),
        **{f"F1 of {kind}": round(found["f1"], 3) for kind, found in figures.get("links", {}).items()},
        "Edits a document": round(figures["edits_per_document"], 1) if "edits" in figures else None,
        "Tokens": run.usage.prompt_tokens + run.usage.reply_tokens,
        "Seconds": round(run.seconds, 1),
        "Published for this setting": "; ".join(theirs),
    }


def describe_edits(figures: Row) -> str:
    """A sentence on a `summary`'s edits. Empty for a run that did not count them."""
    if "edits" not in figures:
        return ""
    parts = ", ".join(f"{count:.1f} to {part}" for part, count in figures["edits"].items() if count)
    return f"A document needs {figures['edits_per_document']:.1f} edits{': ' * bool(parts)}{parts}."


def link_rows(figures: Row) -> list[tuple[str, ...]]:
    """A `summary`'s links as a table, the header first. Empty if none were scored."""
    rows = [
        (kind + given, f"{found['f1']:.3f}", f"{found['macro_f1']:.3f}", f"{found['documents']:,}")
        for name, given in (("links", ""), ("links_given_labels", ", given the labels"))
        for kind, found in figures.get(name, {}).items()
    ]
    return [("Links", "F1", "Macro-F1", "Documents"), *rows] if rows else []


def published_rows(scheme: LabelScheme) -> list[Row]:
    return [
        {
            "Model": f"Published: {row['model']}",
            "Settings": presets()[row["preset"]].title if "preset" in row else row["settings"],
            "Scored on": row["test_set"],
            "Macro-F1": row["macro_f1"],
            **row.get("labels", {}),
        }
        for row in published(scheme)
    ]


def _cells(rows: Sequence[Row]) -> list[list[Any]]:
    columns = [
        name
        for name in dict.fromkeys(name for row in rows for name in row)
        if any(row.get(name) not in ("", None) for row in rows)
    ]
    return [columns, *(["" if row.get(name) is None else row[name] for name in columns] for row in rows)]


def as_csv(rows: Sequence[Row]) -> bytes:
    table = io.StringIO()
    csv.writer(table).writerows(
        [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in _cells(rows)
    )
    return table.getvalue().encode("utf-8-sig")


def as_markdown(rows: Sequence[Row]) -> str:
    def cell(value: object) -> str:
        return re.sub(r"([\\|<>\[\]*_`&~$])", r"\\\1", one_line(str(value)))

    header, *body = ([cell(value) for value in row] for row in _cells(rows))
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body))
