"""A draft as it is on screen, with suggestions in the place of what is undecided."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from atc_core.documents import AnnotatedText, Question, Suggestions
from atc_core.documents.annotations import ArgumentLink, Link, Origin, with_dependents
from atc_core.documents.editing.draft import Draft, Lines
from atc_core.documents.links import id_prefix, is_in_scheme, link_from
from atc_core.documents.questions import NONE, link_question, retargeted


def answered_by_file(draft: Draft, lines: Lines) -> set[Question[str]]:
    """The undecided questions about links that show the file's answer, to be checked.

    In a file that has links of some kind, a component without one has none, as long as it keeps its label.
    """
    if draft.afresh and not draft.accepted:
        return set()
    imported = draft.imported
    linked = {link.question for link in imported.links if isinstance(link, ArgumentLink)}
    kinds = {question.link_kind for question in linked} | imported.settled_kinds()
    now = {key: component.label for key, component in draft.components.items()}
    unchanged = [c.id for c in imported.components if c.label and now.get(c.id) == c.label]
    unlinked = {link_question(key, kind) for key in unchanged for kind in kinds} - linked
    return (lines.keys() | unlinked) - draft.origins.keys()


def is_replaced(draft: Draft, link: Link, suggested: Collection[str]) -> bool:
    """Whether it came with a file to label afresh, and gives way to suggestions of these kinds."""
    imported = isinstance(link, ArgumentLink) and not link.origin.step and is_in_scheme(link, draft.scheme)
    return imported and draft.afresh and not draft.accepted and link.question.link_kind in suggested  # type: ignore[union-attr]


def shown_links(draft: Draft, suggestions: Suggestions) -> list[Link]:
    """The draft's lines, with a suggestion for each question that neither a person nor the file answers."""
    of_links = {asked: found for asked, found in suggestions.items() if asked.kind != "label"}
    if not of_links:
        return draft.links
    lines, ids = draft.lines(), {key: component.id for key, component in draft.components.items()}
    by_file, free_ids = answered_by_file(draft, lines), {prefix: _free_ids(draft, prefix) for prefix in "AR"}
    changed: dict[Link, Link] = {}
    added, replaced = [], []
    for question, suggestion in of_links.items():
        if question in draft.origins:
            continue
        own, origin = lines.get(question, {}), Origin("suggested", suggestion)
        if question in by_file:
            changed |= {k: replace(k, origin=replace(k.origin, suggestion=suggestion)) for k in own.values()}
            continue
        if same := own.get(suggestion.label):
            changed[same] = replace(same, origin=origin)
        elif suggestion.label != NONE and (answer := retargeted(suggestion.label, ids)):
            new_id = next(free_ids[id_prefix(question)])
            added.append(link_from(new_id, question.about(ids[question.component]), answer, origin))
        replaced += [link for link in lines_answering(draft, question) if link != same] if own else []
    gone = with_dependents(replaced, draft.links)
    return [*(changed.get(link, link) for link in draft.links if link not in gone), *added]


def lines_answering(draft: Draft, question: Question[str]) -> list[ArgumentLink]:
    """The lines that another answer replaces, repeats included. Those of another scheme always stay."""
    asked = question.about(draft.components[question.component].id)
    own = (link for link in draft.links if isinstance(link, ArgumentLink) and link.question == asked)
    return [link for link in own if is_in_scheme(link, draft.scheme)]


def _free_ids(draft: Draft, prefix: str) -> Iterator[str]:
    number = draft.last_number(prefix)
    while True:
        yield f"{prefix}{(number := number + 1)}"


def undecided(
    draft: Draft, suggestions: Suggestions, kinds: Collection[str]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """What Enter would accept: labels by key, and the answers about these kinds of link by question name."""
    keys, lines = draft.keys_by_id, draft.lines(shown_links(draft, suggestions))
    labels = {
        keys[c.id]: c.label for c in draft.shown(suggestions) if c.label and not draft.is_decided(keys[c.id])
    }
    questions = (link_question(key, kind) for key in draft.components for kind in kinds)
    return labels, {
        asked.name: list(lines.get(asked, ())) for asked in questions if asked not in draft.origins
    }


def with_suggestions(draft: Draft, suggestions: Suggestions) -> AnnotatedText:
    """The text as on screen. What is decided carries the suggestion that the annotator saw."""
    components, keys = [], draft.keys_by_id
    for shown in draft.shown(suggestions):
        own = draft.with_origin(keys[shown.id])
        if draft.is_decided(keys[shown.id]) or not shown.label:
            shown = own
        components.append(replace(shown, suggestion=shown.suggestion or own.suggestion))
    decided, links = draft.as_decided(), draft.exported(shown_links(draft, suggestions))
    linked = {link.question for link in links if isinstance(link, ArgumentLink)}
    absences = tuple(absence for absence in decided.absences if absence.question not in linked)
    return replace(
        decided, components=tuple(components), links=links, absences=absences, before_suggestions=decided
    )
