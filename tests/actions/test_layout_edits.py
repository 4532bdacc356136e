import pytest

from atc_core.actions import editing, projects
from atc_core.actions.suggest import steering
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents import AnnotatedText, RunSettings
from atc_core.documents.layout import layout_of
from tests.helpers.making import CASES, decision
from tests.helpers.working import add

TEXT = (CASES / "layouts/extras/clean.txt").read_text()


def prepared(context):
    return Suggester(context, RunSettings(n=1)).prepare(context.find(5), being_read=True, wait=120)


def rearrange(context, action, words):
    return steering.record(context, [decision(5, "layout", action=action, at=TEXT.index(words))])


@pytest.mark.parametrize("links", [True, False])
def test_spans_and_votes_follow_the_layout_and_undo_restores_them(context, links):
    projects.choose_links(context, links)
    add(context, "afresh", AnnotatedText("buses", TEXT))
    opened, votes = prepared(context)
    spans = opened.draft.document.spans

    assert not rearrange(context, "join", "Secondly")
    joined, new_votes = prepared(context)
    assert len(layout_of(joined.draft.document, True).paragraphs) == 3
    assert new_votes.result.suggestions != votes.result.suggestions

    assert not rearrange(context, "aside", "First of all")
    assert not any("poor families" in span.text_in(TEXT) for span in context.find(5).draft.document.spans)
    assert not rearrange(context, "body", "First of all")
    assert any("poor families" in span.text_in(TEXT) for span in context.find(5).draft.document.spans)

    assert not editing.record(context, [decision(5, "undo") for _ in range(3)])
    opened, new_votes = prepared(context)
    assert (opened.draft.document.spans, new_votes.result.suggestions) == (spans, votes.result.suggestions)


def test_an_edit_that_makes_no_sense_is_refused_with_the_reason(context):
    add(context, "afresh", AnnotatedText("buses", TEXT))
    assert rearrange(context, "join", "Many cities") == ["No paragraph comes before this one."]
    assert rearrange(context, "break", "\n") == ["There is no text at that place."]
