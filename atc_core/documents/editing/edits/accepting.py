"""Accepting what is on screen, in the whole document or in one paragraph."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from atc_core.documents import Question, Suggestion
from atc_core.documents.annotations import Origin
from atc_core.documents.editing.draft import Draft, Lines
from atc_core.documents.editing.edits.base import BaseEdit, OnScreen
from atc_core.documents.editing.edits.links import discard, is_offered
from atc_core.documents.editing.showing import lines_answering
from atc_core.documents.links import broken_rule, id_prefix, link_from
from atc_core.documents.questions import link_question_named, retargeted


class AcceptRest(BaseEdit):
    """Accepts the labels and links that were shown. It names them, so a later refit cannot change them."""

    kind: Literal["accept"] = "accept"
    labels: dict[str, str]
    # By the name of a question, its answers. An empty list confirms that there is no such link.
    links: dict[str, list[str]] = Field(default_factory=dict)
    # The kinds of link that the document is not finished without.
    link_kinds: tuple[str, ...] = ()
    # False for one paragraph.
    finishing: bool = True
    # In the adjudicated version: on how many annotators' versions the manager settled it.
    versions: int | None = None
    # It was made before the suggestions had been redone after a correction.
    early: bool = Field(default=False, exclude=True)

    def resolved(self, draft: Draft) -> BaseEdit:
        return self.model_copy(update={"versions": draft.versions})

    def apply(self, draft: Draft, on_screen: OnScreen) -> None:
        for key, label in self.labels.items():
            if key in draft.components and not draft.is_decided(key):
                draft.decide(key, label, on_screen.get(key))
        lines, ids = draft.lines(), {key: draft.components[key].id for key in draft.decided}
        labels = {component.id: component.label for component in draft.components.values()}
        for name, answers in self.links.items():
            question = link_question_named(name)
            is_open = question.link_kind in draft.scheme.link_kinds and question not in draft.origins
            if is_open and question.component in ids:
                _accept(draft, question, answers, on_screen.get(name), lines, ids, labels)
        if self.finishing:
            draft.confirmed_kinds = [kind for kind in draft.scheme.link_kinds if kind in self.link_kinds]
            draft.accept(self.versions)

    def history(self) -> dict[str, str]:
        others = "the rest" if self.finishing else "others"
        return {key: f"Accepted {label} with {others}" for key, label in self.labels.items()}


def _accept(
    draft: Draft,
    question: Question[str],
    answers: Sequence[str],
    shown: Suggestion | None,
    lines: Lines,
    ids: dict[str, str],
    labels: dict[str, str | None],
) -> None:
    """Gives the question just these answers. If one no longer fits the document, the question stays open."""
    own, asked = lines.get(question, {}), question.about(ids[question.component])
    new = [retargeted(answer, ids) for answer in dict.fromkeys(answers) if answer not in own]
    added = [link_from("", asked, answer, Origin()) for answer in new if answer]
    fits = all(
        is_offered(link, draft.scheme) and not broken_rule(link, labels, draft.scheme) for link in added
    )
    if len(added) < len(new) or not fits:
        return
    kept = {own[answer].answer for answer in answers if answer in own}
    if own.keys() - answers:
        discard(draft, [link for link in lines_answering(draft, question) if link.answer not in kept])
    origin = draft.answer(question, accepted=True, shown=shown)
    for answer in own.keys() & answers:
        draft.links[draft.links.index(own[answer])] = replace(own[answer], origin=origin)
    draft.links += [replace(link, id=draft.new_id(id_prefix(question)), origin=origin) for link in added]
