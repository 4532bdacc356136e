import json
from dataclasses import replace

import pytest

from atc_core.evaluation.agreement import agreement, type_agreement
from tests.helpers.making import BENCHES, ESSAYS, annotated, write_pair


def test_krippendorffs_own_example():
    """From “Computing Krippendorff's Alpha-Reliability” (2011): four observers, with missing values."""
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    items = [
        {str(who): row[unit] for who, row in enumerate(observers) if row[unit] != "."} for unit in range(12)
    ]
    assert type_agreement(
        [item for item in items if len(item) > 1], "12345"
    ).krippendorff_alpha == pytest.approx(0.743, abs=5e-4)


def test_well_known_worked_examples_of_both_kappas():
    table = {("yes", "yes"): 20, ("yes", "no"): 5, ("no", "yes"): 10, ("no", "no"): 15}
    readers = type_agreement(
        [{"a": a, "b": b} for (a, b), count in table.items() for _ in range(count)], ["yes", "no"]
    )
    assert (readers.cohen_kappa, readers.confusion) == (pytest.approx(0.4), [[20, 5], [10, 15]])
    counts = [
        (0, 0, 0, 0, 14), (0, 2, 6, 4, 2), (0, 0, 3, 5, 6), (0, 3, 9, 2, 0), (2, 2, 8, 1, 1),
        (7, 7, 0, 0, 0), (3, 2, 6, 3, 0), (2, 5, 3, 2, 2), (6, 5, 2, 1, 0), (0, 2, 2, 3, 7),
    ]  # fmt: skip
    items = [
        dict(enumerate("".join(label * count for label, count in zip("abcde", row, strict=True))))
        for row in counts
    ]
    assert type_agreement(items, "abcde").fleiss_kappa == pytest.approx(0.210, abs=5e-4)


def test_blind_and_assisted_work_stay_apart_and_suggestions_count_for_nothing():
    def marked(document, **changes):
        first, second, third, fourth = document.components
        return replace(
            document,
            components=(
                replace(first, blind=True),
                replace(second, blind=True),
                third,
                replace(fourth, **changes),
            ),
        )

    other = annotated(BENCHES.replace("[Premise|", "[Claim|"))
    found = agreement({"a": [marked(annotated())], "b": [marked(other, source="suggested")]}, ESSAYS)
    assert (found.blind.components, found.blind.cohen_kappa, found.assisted.components) == (2, 1, 1)
    assert (found.span_f1, found.typed_span_f1) == (pytest.approx(6 / 7), pytest.approx(4 / 7))
    assert found.blind.labels["Premise"].cohen_kappa is None


def test_agreement_between_exports(atc, tmp_path):
    write_pair(tmp_path / "a")
    write_pair(tmp_path / "b", marked=BENCHES.replace("[Premise|", "[Claim|"))
    write_pair(tmp_path / "c", marked=f"Longer. {BENCHES}")
    found = json.loads(atc("agreement", tmp_path / "a", tmp_path / "b", "--json")[1])
    assert (found["cohen_kappa"], found["span_f1"]) == (pytest.approx(0.6), 1)
    assert "0.600" in atc("agreement", tmp_path / "a", tmp_path / "b")[1]
    assert "differs" in atc("agreement", tmp_path / "a", tmp_path / "c")[2]
