"""Whatever is decided, the suggestions obey the scheme and contradict no decision."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from atc_core.documents import Ballot, Question, RunSettings, Vote
from atc_core.documents.annotations import ArgumentLink, Relation, is_suggested
from atc_core.documents.editing.decisions import carry_out, replay
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.showing import shown_links, undecided, with_suggestions
from atc_core.documents.links import broken_rule
from atc_core.documents.scheme import RelationRule
from atc_core.pipeline import Predictor, advise
from atc_core.pipeline.samples import sample_examples
from atc_core.selection import Pool
from atc_core.support import AtcError
from tests.helpers.linking import FERRY_LINKS, ferries
from tests.helpers.making import ESSAYS, decision

STRICT = ESSAYS.model_copy(
    update={
        "relations": (
            RelationRule(name="supports", sources=("Premise",), targets=("Claim", "Premise")),
            RelationRule(name="attacks", sources=("Premise",), targets=("Claim",)),
        )
    }
)
STRICT = type(STRICT).model_validate(STRICT.model_dump())


@cache
def voted(document, scheme=STRICT):
    few = RunSettings(model="few-shot", selector="random", k=8, n=3)
    return Predictor(Pool(sample_examples(ESSAYS)), scheme, few, links=True).vote(document)


def as_an_llm_votes(result):
    ballots = (Ballot(b.round, tuple(Vote(vote.label) for vote in b.votes)) for b in result.ballots)
    return replace(result, ballots=tuple(ballots), links=replace(result.links, joint=False))


def screen(draft, result):
    suggestions = advise(draft, result, links=True).suggestions
    return draft.shown(suggestions), shown_links(draft, suggestions)


_index = some.integers(0, 9)
_range = some.tuples(some.integers(15, 440), some.integers(3, 60)).map(lambda r: [(r[0], r[0] + r[1])])
PAYLOADS = {
    "label": {"label": some.sampled_from(ESSAYS.names)},
    "attribute": {"name": some.just("Stance"), "value": some.sampled_from(["For", "Against", None])},
    "relation": {
        "target": _index,
        "type": some.sampled_from(["supports", "attacks", None]),
        "alone": some.booleans(),
    },
    "add": {"fragments": _range, "label": some.none() | some.sampled_from(ESSAYS.names)},
    "resize": {"fragments": _range, "exact": some.booleans()},
    "split": {"at": some.integers(70, 440)},
    "merge": {"other": _index},
    **{kind: {} for kind in ("delete", "mend", "undo", "redo", "accept")},
}
EDITS = some.one_of(
    some.tuples(some.just(kind), some.fixed_dictionaries({"component": _index} | fields))
    for kind, fields in PAYLOADS.items()
)


def check(draft, result):
    components, links = screen(draft, result)
    keys, labels = draft.keys_by_id, {component.id: component.label for component in components}
    assert all(labels[draft.components[key].id] == draft.components[key].label for key in draft.decided)
    own, shown = draft.lines(), draft.lines(links)
    for question in draft.origins:
        assert list(shown.get(question, ())) == list(own.get(question, ()))
    assert all(link in links for link in draft.links if isinstance(link, ArgumentLink) and link.origin.step)
    suggested = [link for link in links if is_suggested(link)]
    assert len({link.id for link in links}) == len(links)
    assert not any(
        broken_rule(link, labels, STRICT) or None in map(labels.get, link.references) for link in suggested
    )
    assert all(len(shown[link.question.about(keys[link.question.component])]) == 1 for link in suggested)
    relations = [link for link in links if isinstance(link, Relation)]
    for relation in filter(is_suggested, relations):
        reached = {relation.target}
        for _ in relations:
            reached |= {other.target for other in relations if other.source in reached}
        assert relation.source not in reached
    assert not any(map(is_suggested, with_suggestions(draft, {}).without_suggestions().links))


@settings(max_examples=60)
@given(some.lists(EDITS, min_size=3, max_size=14), some.booleans(), some.booleans())
def test_any_edits_leave_suggestions_that_obey_the_scheme_and_contradict_no_decision(edits, afresh, llm):
    document, decisions = ferries(FERRY_LINKS), []
    result = as_an_llm_votes(voted(document.document)) if llm else voted(document.document)

    def replayed():
        return replay(Draft(document, STRICT, afresh), decisions)

    first = screen(replayed(), result)
    for number, (kind, payload) in enumerate(edits):
        draft = replayed()
        keys, suggestions = list(draft.components) or ["gone"], advise(draft, result, links=True).suggestions
        named = {
            name: keys[payload[name] % len(keys)]
            for name in ("component", "other", "target")
            if name in payload
        }
        payload = payload | named | {"component" if kind == "add" else "second": f"new{number}"}
        if kind == "accept":
            labels, links = undecided(draft, suggestions, STRICT.link_kinds)
            some_keys = keys[keys.index(payload["component"]) :][:4]
            links = {name: answers for name, answers in links.items() if name.split(" ")[0] in some_keys}
            payload = {
                "labels": {k: v for k, v in labels.items() if k in some_keys},
                "links": links,
                "finishing": False,
            }
        sent = decision(1, kind, {question.name: found for question, found in suggestions.items()}, **payload)
        with suppress(AtcError):
            sent = sent.model_copy(update={"edit": sent.edit.resolved(draft)})
            if kind not in ("undo", "redo"):
                carry_out(sent, draft)
            decisions.append(sent)
        check(replayed(), result)
    check(replayed(), voted(replayed().document))
    decisions += [decision(1, "undo") for _ in edits]
    assert screen(replayed(), result) == first


@pytest.mark.parametrize("llm", [False, True])
def test_a_paragraph_whose_claim_is_taken_away_gets_another(llm):
    document = ferries()
    result = as_an_llm_votes(voted(document.document)) if llm else voted(document.document)
    draft = Draft(document, STRICT, afresh=True)
    assert [c.label for c in screen(draft, result)[0][5:8]] == ["Premise", "Premise", "Claim"]
    components, links = screen(replay(draft, [decision(1, "label", component="T8", label="Premise")]), result)
    [claim] = [component.id for component in components[5:8] if component.label == "Claim"]
    sources = {link.source for link in links if isinstance(link, Relation)}
    assert sources >= {"T6", "T7", "T8"} - {claim} and claim not in sources


def test_an_llms_votes_stay_as_they_were_cast_and_with_no_decision_so_do_its_labels():
    document = ferries()
    result = as_an_llm_votes(voted(document.document))
    all_premises = replace(result, ballots=(Ballot(1, (Vote("Premise"),) * len(document.components)),))
    draft = Draft(document, STRICT, afresh=True)
    assert {component.label for component in screen(draft, all_premises)[0]} == {"Premise"}
    advice = advise(
        replay(draft, [decision(1, "label", component="T2", label="Premise")]), all_premises, True
    )
    keys = ["T3", "T4", "T5"]
    assert {vote.label for key in keys for vote in advice.votes[Question(key)]} == {"Premise"}
    assert sum(advice.suggestions[Question(key)].label != "Premise" for key in keys) == 1
