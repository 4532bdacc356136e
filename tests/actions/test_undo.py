"""An action applies once, and an undo names its edit."""

from atc_core.actions import editing
from tests.helpers.making import decision
from tests.helpers.working import add


def label_of(context, opened, key):
    return context.find(opened.id).draft.components[key].label


def test_an_undo_takes_back_the_edit_that_it_names(context):
    opened = add(context)
    in_a, in_b = (decision(opened.id, "label", component=key, label="Claim") for key in ("T1", "T3"))
    assert not editing.record(context, [in_a, in_b, decision(opened.id, "undo", target=in_a.id)])
    assert [label_of(context, opened, key) for key in ("T1", "T3")] == ["MajorClaim", "Claim"]
    assert not editing.record(context, [decision(opened.id, "redo", target=in_a.id)])
    assert label_of(context, opened, "T1") == "Claim"


def test_the_undo_of_a_refused_edit_takes_back_no_other(context):
    opened = add(context)
    relabel = decision(opened.id, "label", component="T1", label="Claim")
    stance = decision(opened.id, "attribute", component="T3", name="Stance", value="For")
    assert len(editing.record(context, [relabel, stance, decision(opened.id, "undo", target=stance.id)])) == 1
    assert label_of(context, opened, "T1") == "Claim"


def test_a_refused_edit_does_not_succeed_when_it_is_sent_again(context):
    opened = add(context)
    sent = [
        decision(opened.id, "attribute", component="T3", name="Stance", value="For"),
        decision(opened.id, "label", component="T3", label="Claim"),
    ]
    for _ in range(2):
        editing.record(context, sent)
    assert [each.edit.kind for each in context.find(opened.id).decisions] == ["label"]


def test_an_undo_does_not_pull_a_component_from_under_another_tab_s_edit(context):
    opened = add(context)
    added = decision(opened.id, "add", component="new", fragments=[(22, 29)])
    editing.record(context, [added, decision(opened.id, "label", component="new", label="Claim")])
    assert "later edit" in editing.record(context, [decision(opened.id, "undo", target=added.id)])[0]
    assert label_of(context, opened, "new") == "Claim"


def test_accepting_says_so_if_another_tab_has_added_a_component(context):
    opened = add(context)
    shown = {key: component.label for key, component in opened.draft.components.items()}
    editing.record(context, [decision(opened.id, "add", component="new", fragments=[(22, 29)])])
    assert "not finished" in editing.record(context, [decision(opened.id, "accept", labels=shown)])[0]
