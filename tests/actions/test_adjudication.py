"""Only what was agreed or ruled is settled."""

import json
from pathlib import Path

import pytest

from atc_core.actions import editing
from atc_core.actions.exporting import affected_lines
from atc_core.actions.importing import import_documents
from atc_core.actions.team import managing
from atc_core.actions.team.managing import Settlement
from atc_core.documents.annotations import Attribute, Relation
from atc_core.evaluation.agreement import agreement
from atc_core.support.errors import AtcError
from atc_core.workspace.projects import ADJUDICATED
from tests.helpers.making import ESSAYS, annotated, decision, join
from tests.helpers.working import add, edit, entries, finish, standoff

pytestmark = pytest.mark.usefixtures("cheap_hashes")
CASES = Path(__file__).parents[1] / "fixtures" / "agreement"
KEY = {c.id: f"A{c.span.start}-{c.span.end}/1" for c in annotated().components}


def without_ids(context):
    return sorted(line.partition(b"\t")[2] for line in standoff(context).splitlines())


class Team:
    """A manager and two annotators, who are both assigned the one document, which has the id 5."""

    def __init__(self, home):
        self.manager, self.first, self.second = (join(home, name) for name in ("manager", "first", "second"))
        assert add(self.manager).id == 5
        self.judge = self.manager.of(ADJUDICATED)
        self.assign(self.first, self.second)

    def assign(self, *contexts, blind=0):
        return managing.assign(
            self.manager, [context.person.id for context in contexts], len(contexts), blind
        )

    def finish(self, *contexts):
        for context in contexts or (self.first, self.second):
            finish(context, context.find(5))

    @property
    def draft(self):
        return self.judge.find(5).draft

    @property
    def state(self):
        found = managing.settlement(self.manager)
        assert found.total == 1 and bool(standoff(self.judge)) == bool(found.settled)
        return next(name for name in ("settled", "disputed", "waiting", "unfinished") if getattr(found, name))

    def links(self, kind):
        return [link for link in self.draft.as_decided().links if isinstance(link, kind)]


@pytest.fixture
def group(either_database, home):
    return Team(home)


@pytest.mark.parametrize(
    ("kind", "change", "ruling"),
    [
        ("attribute", {"component": "T2", "name": "Stance", "value": "Against"}, {"component": KEY["T2"]}),
        ("attribute", {"component": "T2", "name": "Stance", "value": None}, {"component": KEY["T2"]}),
        *(
            (
                "relation",
                {"component": "T3", "target": "T2", "type": type_},
                {"component": KEY["T3"], "target": KEY["T2"]},
            )
            for type_ in ("attacks", None)
        ),
    ],
)
def test_a_disputed_link_needs_its_own_ruling(group, kind, change, ruling):
    edit(group.second, kind, **change)
    group.finish()
    for key, label in (("T2", "Claim"), ("T3", "Premise")):
        edit(group.judge, "label", component=KEY[key], label=label)
    assert editing.record(group.judge, [decision(5, "accept", labels={})]) and group.state == "disputed"
    edit(group.judge, kind, **change | ruling)
    assert group.state == "settled"
    assert without_ids(group.judge) == without_ids(group.second)


def test_links_on_differing_spans_are_not_taken_from_one_side(group):
    edit(group.second, "nudge", component="T3", edge="end", step=-1)
    edit(group.second, "relation", component="T3", target="T2", type="attacks")
    group.finish()
    [shorter] = group.draft.components.keys() - KEY.values()
    edit(group.judge, "delete", component=shorter)
    edit(group.judge, "label", component=KEY["T3"], label="Premise")
    assert group.state == "disputed" and not group.links(Relation)
    edit(group.judge, "relation", component=KEY["T3"], target=KEY["T2"], type="attacks")
    assert group.state == "settled" and [link.type for link in group.links(Relation)] == ["attacks"]


@pytest.mark.parametrize("mended", [True, False])
def test_ruling_premise_leaves_no_stance_on_it(group, mended):
    edit(group.second, "label", component="T2", label="Premise")
    if mended:
        edit(group.second, "mend")
    group.finish()
    edit(group.judge, "label", component=KEY["T2"], label="Premise")
    assert group.state == "settled" and not group.links(Attribute) and not group.draft.conflicts()


def test_a_ruled_relation_outlasts_a_relabelling_of_its_target(group):
    edit(group.second, "relation", component="T3", target="T2", type="attacks")
    group.finish()
    edit(group.judge, "relation", component=KEY["T3"], target=KEY["T2"], type="attacks")
    edit(group.first, "label", component="T2", label="MajorClaim")
    assert group.state == "disputed" and [link.type for link in group.links(Relation)] == ["attacks"]
    edit(group.judge, "label", component=KEY["T2"], label="Claim")
    assert group.state == "settled" and [link.type for link in group.links(Relation)] == ["attacks"]


def test_a_ruled_span_outlasts_the_annotator_s_undo(group):
    editing.record(group.second, [moved := decision(5, "nudge", component="T3", edge="end", step=-1)])
    group.finish()
    [shorter] = group.draft.components.keys() - KEY.values()
    edit(group.judge, "delete", component=KEY["T3"])
    edit(group.judge, "label", component=shorter, label="Premise")
    ruled = without_ids(group.judge)
    edit(group.second, "undo", target=moved.id)
    assert group.state == "settled" and without_ids(group.judge) == ruled
    assert group.draft.components[shorter].label == "Premise" and KEY["T3"] not in group.draft.components


def test_a_ruling_that_cannot_be_replayed_reopens_the_document_and_is_named(group):
    edit(group.second, "label", component="T3", label="Claim")
    group.finish()
    edit(group.judge, "label", component=KEY["T3"], label="Premise")
    with group.manager.workspace.writing() as db:
        lost = decision(5, "label", component="no such key", label="Claim")
        editing.add_decision(db, group.judge.scope, "me", lost)
        editing.settle(db, group.manager, [5])
    assert group.state == "disputed"
    assert "Labelled Claim" in affected_lines(group.judge, entries(group.judge, "all")).unapplied[0]
    edit(group.judge, "undo", target=lost.id)
    assert group.state == "settled"


@pytest.mark.parametrize("way_out", ["reassign", "settle"])
def test_a_closed_account_leaves_no_document_stuck(group, home, way_out):
    group.finish(group.first)
    edit(group.second, "label", component="T1", label="Claim")
    managing.reset_password(group.manager, group.second.person.id, close=True)
    assert group.state == "waiting" and not group.judge.find(5).jury.awaited
    with pytest.raises(AtcError, match="closed"):
        group.assign(group.first, group.second)
    if way_out == "reassign":
        third = join(home, "third")
        assert group.assign(group.first, third) == 1 and group.state == "waiting"
        group.finish(third)
    else:
        assert editing.find_position(group.judge).current.id == 5
        edit(group.judge, "accept", labels={})
    assert group.state == "settled"


def test_a_started_document_is_not_taken_back(group):
    group.finish(group.first)
    assert managing.withdraw_unstarted(group.manager) == 0
    assert group.state == "waiting" and [entry.id for entry in entries(group.second)] == [5]


def test_taking_everything_back_opens_nothing_to_the_annotators(group):
    assert managing.withdraw_unstarted(group.manager) == 1
    assert not entries(group.first, "all") and editing.find_position(group.first) is None


def test_a_reassigned_document_leaves_the_queue_but_a_waiting_edit_is_saved(group):
    editing.open_document(group.first, 5)
    editing.note_opened(group.first, group.first.find(5))
    managing.withdraw_unstarted(group.manager)
    group.assign(group.second)
    assert editing.find_position(group.first, 5) is None
    edit(group.first, "label", component="T1", label="Claim")
    group.finish(group.second)
    assert group.state == "settled" and group.first.find(5).decisions


def test_without_assignments_a_document_waits_for_whoever_has_begun_it(home):
    manager, first, second = (join(home, name) for name in ("manager", "first", "second"))
    finish(first, add(manager))
    assert managing.settlement(manager) == Settlement(1, 0, 0, 0)
    edit(second, "label", component="T1", label="Claim")
    assert managing.settlement(manager) == Settlement(0, 0, 1, 0)


def test_the_team_s_counts_match_the_other_pages_and_add_up(group):
    import_documents(group.manager, [annotated(name=str(number)) for number in range(4)], "check")
    group.assign(group.first, group.second)
    group.finish()
    finish(group.first, group.first.find(6))
    totals = {member.person.name: member.totals for member in managing.progress(group.manager)}
    for context in (group.manager, group.first, group.second):
        assert totals[context.person.name] == editing.find_position(context).totals
    assert totals["manager"].documents == 5 and managing.settlement(group.manager) == Settlement(1, 0, 1, 3)
    assert agreement(managing.finished_versions(group.manager), ESSAYS).left_out == {"0": "only first has it"}


def test_agreement_says_what_it_covers_and_ignores_white_space_at_an_edge(atc):
    _, output, errors = atc("agreement", CASES / "unmatched" / "a", CASES / "unmatched" / "b")
    assert "cover 1 document" in output and "f copy" in output + errors
    found = json.loads(atc("agreement", *sorted((CASES / "unmatched").iterdir()), "--json")[1])
    assert list(found["left_out"]) == ["f", "f copy"]
    found = json.loads(atc("agreement", *sorted((CASES / "leading-space").iterdir()), "--json")[1])
    assert found["span_f1"] == 1
