"""What the models learn about links, and from what."""

import random
from dataclasses import replace

import pytest

from atc_core import api as atc
from atc_core.documents import LabelScheme, RunSettings
from atc_core.documents.annotations import WHOLE, Absence, Attribute, Origin, Relation
from atc_core.documents.questions import RELATIONS, link_question
from atc_core.models.links.teaching import taught_kinds
from atc_core.pipeline import Predictor
from atc_core.pipeline.predicting import Prediction, pool_of
from tests.helpers.linking import FERRY_LINKS, ferries
from tests.helpers.making import ESSAYS, annotated

MODELS = [RunSettings(), RunSettings(model="few-shot", selector="random", k=6)]
REVIEWS = LabelScheme(
    name="Gutachten",
    labels=[{"name": name} for name in ("These", "Grund", "Einwand", "Rat")],
    attributes=[{"name": "Unsicher", "on": ["Grund"]}],
    relations=[
        {"name": "stützt", "sources": ["Grund"], "targets": ["These"]},
        {"name": "schwächt", "sources": ["Einwand"], "targets": ["These", "Grund"]},
    ],
)
WORDS = ("Preis", "Markt", "Kunde", "Plan", "Umsatz", "Gruppe", "Kanal", "Nutzen", "Kosten", "Risiko")


def review(seed):
    """Its reasons and objections stand in paragraphs of their own, and speak about the thesis at the end."""
    chance = random.Random(seed)

    def marked(label):
        return f"[{label}|der {' '.join(chance.sample(WORDS, 3))} ist {chance.choice(WORDS).lower()}]"

    kinds = chance.choices(["Denn", "Vielleicht", "Jedoch", "Bitte"], k=chance.randint(4, 7))
    labels = [{"Jedoch": "Einwand", "Bitte": "Rat"}.get(kind, "Grund") for kind in kinds]
    paragraphs = [f"{kind} {marked(label)}." for kind, label in zip(kinds, labels, strict=True)]
    types, thesis = {"Grund": "stützt", "Einwand": "schwächt"}, len(kinds) + 1
    lines = [
        f"R{n}\t{types[its]} Arg1:T{n} Arg2:T{thesis}\n" for n, its in enumerate(labels, 1) if its in types
    ]
    lines += [f"A{n}\tUnsicher T{n}\n" for n, kind in enumerate(kinds, 1) if kind == "Vielleicht"]
    return annotated(
        "\n".join([*paragraphs, f"Insgesamt {marked('These')}."]), "".join(lines), str(seed), REVIEWS
    )


def answers(document):
    return {(link.question, link.answer) for link in document.links}


@pytest.mark.parametrize("settings", MODELS, ids=lambda settings: settings.model)
def test_another_language_and_scheme_with_links_across_paragraphs_is_learned(settings):
    predictor = Predictor(pool_of(map(review, range(30))), REVIEWS, settings, links=True)
    for unseen in map(review, range(100, 106)):
        predicted = Prediction.of(replace(unseen, links=(), standoff=None), predictor).labelled
        assert [c.label for c in predicted.components] == [c.label for c in unseen.components]
        assert answers(predicted) == answers(unseen)
        assert all(sum(link.origin.suggestion.votes.values()) == 5 for link in predicted.links)


def test_the_inputs_own_links_and_ids_do_not_reach_the_model():
    wrong = "A1\tStance T2 Against\nR1\tattacks Arg1:T3 Arg2:T5\n"
    first, *others = atc.predict([ferries(), ferries(FERRY_LINKS), ferries(wrong)])
    assert all(answers(other) == answers(first) for other in others) and len(first.links) == 7


def test_a_document_teaches_only_the_kinds_that_people_have_settled():
    def taught(document):
        return taught_kinds(document.as_example(), ESSAYS)

    stances = ferries("A1\tStance T2 For\n")
    assert (taught(ferries()), taught(stances), taught(ferries(FERRY_LINKS))) == (
        set(),
        {"Stance"},
        {"Stance", RELATIONS},
    )
    assert taught(ferries("R1\trestates Arg1:T9 Arg2:T1\n")) == set()
    assert taught(replace(stances, absences=(Absence(link_question("T3", RELATIONS)),))) == {"Stance"}
    assert taught(replace(stances, absences=(Absence(link_question(WHOLE, RELATIONS)),))) == {
        "Stance",
        RELATIONS,
    }
    assert taught(ferries(FERRY_LINKS).with_origins({"R2": Origin("suggested")})) == {"Stance"}


def test_documents_without_links_do_not_teach_that_there_are_none():
    samples = atc.samples()[:40]
    pool = samples[:4] + [replace(document, links=(), standoff=None) for document in samples[4:]]
    [predicted] = atc.predict([ferries()], pool, keep_labels=True)
    assert {link.source for link in predicted.links if isinstance(link, Relation)} == {
        "T3",
        "T4",
        "T5",
        "T6",
        "T7",
    }


def test_a_kind_that_the_pool_lacks_stays_as_it_came_with_a_notice():
    pool = [
        replace(d, links=tuple(k for k in d.links if isinstance(k, Attribute))) for d in atc.samples()[:8]
    ]
    with pytest.warns(UserWarning, match="no example of relations"):
        [predicted] = atc.predict([given := ferries(FERRY_LINKS)], pool, MODELS[1])
    assert [k for k in predicted.links if isinstance(k, Relation)] == [
        k for k in given.links if isinstance(k, Relation)
    ]
    assert {(type(k), k.origin.source) for k in predicted.links} == {
        (Relation, "imported"),
        (Attribute, "suggested"),
    }
