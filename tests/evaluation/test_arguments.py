from dataclasses import replace

import pytest

from atc_core.documents.annotations import Origin
from atc_core.evaluation.agreement import agreement
from atc_core.evaluation.arguments import edits_needed, link_counts, score_links
from atc_core.evaluation.audit import audit
from atc_core.evaluation.experiments import Experiment
from atc_core.pipeline.samples import sample_examples
from atc_core.selection import Pool
from tests.helpers.linking import FERRIES, FERRY_LINKS, ferries
from tests.helpers.making import ESSAYS, annotated

GOLD = ferries(FERRY_LINKS)
OTHER_LINKS = FERRY_LINKS.replace("T4 Arg2:T3", "T4 Arg2:T2").replace("T8 For", "T8 Against")


def edits(predicted):
    return list(edits_needed(predicted, GOLD, ESSAYS, ESSAYS.link_kinds).values())


def test_each_fix_is_one_edit_and_an_added_span_costs_its_label_and_links_too():
    assert edits(GOLD) == [0, 0, 0, 0]
    assert edits(replace(GOLD, components=(), links=())) == [9, 9, 2, 5]
    assert edits(ferries(OTHER_LINKS)) == [0, 0, 1, 1]
    assert edits(
        ferries(FERRY_LINKS.replace("R5\tsupports", "R5\tattacks") + "R9\tattacks Arg1:T2 Arg2:T1\n")
    ) == [0, 0, 0, 2]
    assert edits(annotated(FERRIES.replace("[Claim|late boats", "late [Premise|boats"), FERRY_LINKS)) == [
        1,
        1,
        0,
        0,
    ]


def test_a_link_is_right_only_with_exact_spans():
    moved = annotated(FERRIES.replace("[Claim|late boats", "late [Claim|boats"), FERRY_LINKS)
    scores = score_links([link_counts(moved, GOLD, ESSAYS, ESSAYS.link_kinds)])
    assert (scores["Stance"].f1, scores["relations"].f1) == (0.5, 0.6)


def test_only_independent_links_are_gold():
    accepted = GOLD.with_origins({"R1": Origin("accepted"), "A1": Origin("corrected", blind=True)})
    [gold] = Experiment([accepted], Pool(), ESSAYS, links=True).gold
    assert gold.relations is None and [name for name, _ in gold.attributes] == ["Stance"]


def test_agreement_covers_links_where_both_have_settled_them():
    found = agreement({"a": [GOLD], "b": [ferries(OTHER_LINKS)], "c": [ferries()]}, ESSAYS).links
    assert (found["Stance"].f1, found["Stance"].items, found["relations"].f1) == (0.5, 2, 0.8)
    # Of 18 pairs within paragraphs, each links 5, and they differ on 2.
    chance = (5 / 18) ** 2 + (13 / 18) ** 2
    assert found["relations"].cohen_kappa == pytest.approx((16 / 18 - chance) / (1 - chance))
    assert not agreement(
        {"a": [GOLD], "b": [GOLD.with_origins({"R1": Origin("suggested"), "A1": Origin("suggested")})]},
        ESSAYS,
    ).links


def test_the_audit_doubts_a_wrong_link():
    wrong = ferries(FERRY_LINKS.replace("R4\tsupports Arg1:T6 Arg2:T8", "R4\tattacks Arg1:T6 Arg2:T1"))
    findings = [
        f
        for each in audit([wrong.as_example(), *sample_examples(ESSAYS)[:12]], ESSAYS, links=True)
        for f in each
    ]
    worst = min(
        (f for f in findings if f.example == 0 and f.disagrees and f.question.kind != "label"),
        key=lambda f: f.belief,
    )
    assert (worst.question.component, worst.given, worst.suggestion.label) == (
        5,
        ("attacks 1",),
        "supports 8",
    )
