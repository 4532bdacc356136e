"""What the editor is told about each component's links."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from atc_core.documents import Component, Question
from atc_core.documents.annotations import ArgumentLink, Attribute, Link, Note, Relation
from atc_core.documents.argument_tree import argument_tree
from atc_core.documents.editing.draft import Draft
from atc_core.documents.editing.showing import answered_by_file
from atc_core.documents.questions import NONE, link_question
from atc_core.pipeline import Advice

Json = dict[str, Any]

# The editor offers six targets, and one of these may be none.
_CANDIDATES = 7


def links_by_id(draft: Draft, links: Sequence[Link]) -> dict[str, Json]:
    attached: dict[str, Json] = defaultdict(lambda: {"attributes": {}, "relations": [], "notes": []})
    keys = draft.keys_by_id
    for link in links:
        if isinstance(link, Attribute):
            attached[link.target]["attributes"].setdefault(link.name, link.value)
        elif isinstance(link, Relation):
            attached[link.source]["relations"].append({"type": link.type, "target": keys[link.target]})
        elif isinstance(link, Note):
            attached[link.target]["notes"].append(link.text)
    return attached


def link_states(
    draft: Draft, shown: Sequence[Component], links: Sequence[Link], advice: Advice
) -> dict[str, Json]:
    """How each question stands: by a component's id, and by each kind of link that it has or may have."""
    lines, keys, scheme = draft.lines(links), draft.keys_by_id, draft.scheme
    # With no suggestion, as for a blind annotator, nothing must tell where the file has no link.
    by_file = answered_by_file(draft, draft.lines()) if advice.kinds else set()

    def state(question: Question[str], own: dict[str, ArgumentLink]) -> Json:
        suggestion, origin = advice.suggestions.get(question), draft.origins.get(question)
        sources = (link.origin.source for link in own.values())
        answers = list(own) or [NONE]
        return {
            "answers": list(own),
            "decided": bool(origin),
            "source": origin.source
            if origin
            else next(sources, "imported" if question in by_file else "suggested"),
            "blind": bool(origin and origin.blind),
            "suggestion": suggestion and asdict(suggestion),
            "doubtful": bool(suggestion and not origin and all(map(suggestion.casts_doubt_on, answers))),
            "voters": len(advice.votes.get(question, ())),
            "candidates": [
                (answer, round(share, 2)) for answer, share in advice.candidates.get(question, ())
            ][:_CANDIDATES],
        }

    return {
        component.id: {
            kind: state(question, lines.get(question, {}))
            for kind in scheme.link_kinds
            if (question := link_question(keys[component.id], kind)) in lines
            or scheme.may_have(component.label, kind)
        }
        for component in shown
    }


def tree_data(draft: Draft, shown: Sequence[Component], links: Sequence[Link]) -> list[Json]:
    keys = draft.keys_by_id
    return [
        {
            "keys": [keys[id_] for id_ in node.ids],
            "parent": node.parent,
            "link": node.words,
            # The question that its edge answers.
            "asked": node.link and (keys[node.link.question.component], node.link.question.link_kind),
            "repeated": node.repeated,
        }
        for node in argument_tree(shown, links, draft.scheme)
    ]
