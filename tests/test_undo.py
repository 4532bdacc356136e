"""An action applies once, and an undo names its edit."""

from atc_core.actions import editing
from tests.making import decision
from tests.test_workspace import add


def label_of(desk, work, key):
    return desk.find(work.id).draft.components[key].label


def test_an_undo_takes_back_the_edit_that_it_names(desk):
    work = add(desk)
    in_a, in_b = (decision(work.id, "label", component=key, label="Claim") for key in ("T1", "T3"))
    assert not editing.record(desk, [in_a, in_b, decision(work.id, "undo", target=in_a.id)])
    assert [label_of(desk, work, key) for key in ("T1", "T3")] == ["MajorClaim", "Claim"]
    assert not editing.record(desk, [decision(work.id, "redo", target=in_a.id)])
    assert label_of(desk, work, "T1") == "Claim"


def test_the_undo_of_a_refused_edit_takes_back_no_other(desk):
    work = add(desk)
    relabel = decision(work.id, "label", component="T1", label="Claim")
    stance = decision(work.id, "attribute", component="T3", name="Stance", value="For")
    assert len(editing.record(desk, [relabel, stance, decision(work.id, "undo", target=stance.id)])) == 1
    assert label_of(desk, work, "T1") == "Claim"


def test_a_refused_edit_does_not_succeed_when_it_is_sent_again(desk):
    work = add(desk)
    sent = [
        decision(work.id, "attribute", component="T3", name="Stance", value="For"),
        decision(work.id, "label", component="T3", label="Claim"),
    ]
    for _ in range(2):
        editing.record(desk, sent)
    assert [each.edit.kind for each in desk.find(work.id).decisions] == ["label"]


def test_an_undo_does_not_pull_a_component_from_under_another_tab_s_edit(desk):
    work = add(desk)
    added = decision(work.id, "add", component="new", fragments=[(22, 29)])
    editing.record(desk, [added, decision(work.id, "label", component="new", label="Claim")])
    assert "later edit" in editing.record(desk, [decision(work.id, "undo", target=added.id)])[0]
    assert label_of(desk, work, "new") == "Claim"


def test_accepting_says_so_if_another_tab_has_added_a_component(desk):
    work = add(desk)
    shown = {key: component.label for key, component in work.draft.components.items()}
    editing.record(desk, [decision(work.id, "add", component="new", fragments=[(22, 29)])])
    assert "not finished" in editing.record(desk, [decision(work.id, "accept", labels=shown)])[0]
