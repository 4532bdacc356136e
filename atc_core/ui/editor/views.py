"""What the editor in the browser is told. What is hidden from a blind annotator is never sent."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from atc_core.actions.blindness import Cover
from atc_core.actions.editing import QueuePosition
from atc_core.actions.suggest.suggester import VotingStatus
from atc_core.documents import Component, LabelScheme, Question, Span, Suggestion, Vote
from atc_core.documents.argument_tree import OPPOSING
from atc_core.documents.editing.decisions import histories, in_force
from atc_core.documents.editing.showing import is_replaced, shown_links
from atc_core.documents.layout import display_blocks
from atc_core.pipeline import Result
from atc_core.selection.similar import Similar
from atc_core.ui.editor.link_views import Json as Json
from atc_core.ui.editor.link_views import link_states, links_by_id, tree_data

_SUGGESTION = TypeAdapter(Suggestion)
_HISTORY_SHOWN = 20
_SIMILAR_LENGTH = 160
# How many edits can be undone without a further answer from Python.
_UNDO_DEPTH = 50


def scheme_data(scheme: LabelScheme) -> Json:
    labels = [
        {
            "name": name,
            "display": scheme.display(name),
            "colour": scheme.colour(name),
            "key": scheme.key(name),
        }
        | {"definition": scheme.label(name).definition}
        for name in scheme.names
    ]
    return scheme.model_dump() | {"labels": labels, "opposing": OPPOSING.pattern}


def queue_data(queue: QueuePosition) -> Json:
    nearby = [
        {"id": entry.id, "number": number, "name": entry.name, "finished": entry.finished}
        | {"flagged": bool(entry.flagged), "skipped": entry.skipped}
        for number, entry in enumerate(queue.nearby, queue.first_nearby)
    ]
    return {"total": queue.totals.documents, "nearby": nearby}


def document_data(
    cover: Cover,
    votes: VotingStatus,
    notices: list[Json],
    similar: Mapping[Span, list[Similar]],
    steered: bool = False,
) -> Json:
    """`steered` is for a project that suggests links."""
    opened, hidden = cover.opened, cover.hidden
    draft, result = opened.draft, votes.result
    keys, history = draft.keys_by_id, histories(opened.decisions)
    advice = votes.advice(draft, steered and not cover.blind)
    shown = [
        replace(component, label=None, source="suggested", suggestion=None)
        if keys[component.id] in hidden
        else component
        for component in draft.shown(advice.suggestions)
    ]
    links = cover.visible(shown_links(draft, advice.suggestions))
    if steered and votes.running and not (result and result.links):
        # They would show for a moment, until the suggestions take their place.
        links = [link for link in links if not is_replaced(draft, link, draft.scheme.link_kinds)]
    attached, states = links_by_id(draft, links), link_states(draft, shown, links, advice) if steered else {}

    def component_data(component: Component) -> Json:
        key, suggestion = keys[component.id], component.suggestion
        decided = draft.is_decided(key)
        uncovered = {
            "offered": draft.offered(key, suggestion),
            "suggestion": suggestion and _SUGGESTION.dump_python(suggestion),
            # A reason may quote a reply that labels the other components too.
            "votes": [
                vote | {"reason": "No usable answer."} if hidden and vote["reason"] else vote
                for vote in _by_round(result, advice.votes.get(Question(key), ()))
            ],
            "similar": [
                (found.label, found.text[:_SIMILAR_LENGTH], found.example.name)
                for found in similar.get(component.span, [])
            ],
        }
        return {
            "key": key,
            "id": component.id,
            "fragments": component.span.fragments,
            "label": component.label,
            "source": component.source,
            "decided": decided,
            "proposed": key in draft.proposed,
            "flagged": key in draft.flagged,
            "hidden": key in hidden,
            "blind": component.blind,
            "doubtful": bool(suggestion and not decided and suggestion.casts_doubt_on(component.label)),
            "history": [
                (step.time.isoformat(), step.text, step.undone) for step in history[key][-_HISTORY_SHOWN:]
            ],
            "disputes": [],
            "links": states.get(component.id, {}),
            **attached[component.id],
            **({"votes": [], "similar": []} if key in hidden else uncovered),
        }

    blocks = display_blocks(draft.document, draft.scheme.first_line_is_title)
    standing, undone = in_force(opened.decisions)
    places = {decision.id: queue for queue, decision in enumerate(opened.decisions)}
    return {
        "id": opened.id,
        "name": opened.name,
        "text": draft.text,
        "blocks": [{"start": b.start, "end": b.end, "kind": b.kind, "body": b.is_body} for b in blocks],
        "components": [component_data(component) for component in shown],
        "tree": tree_data(draft, shown, links),
        "steered": steered and not cover.blind,
        "linked": steered and bool(draft.scheme.link_kinds),
        "link_kinds": [kind for kind in draft.scheme.link_kinds if kind in advice.kinds],
        "finished": draft.finished,
        "busy": bool(votes.running),
        "blind": cover.blind,
        "revision": len(opened.decisions),
        "standing": [(decision.id, places[decision.id]) for decision in standing[-_UNDO_DEPTH:]],
        "undone": [(decision.id, places[decision.id]) for decision in undone[-_UNDO_DEPTH:]],
        "rounds": result.rounds if result else (),
        "remark": result.remark if result else "",
        "notices": notices,
    }


def _by_round(result: Result | None, votes: Sequence[Vote]) -> list[Json]:
    """The votes on a label. A round that has not answered yet has an empty one."""
    if not (result and votes):
        return []
    cast = {ballot.round: vote for ballot, vote in zip(result.ballots, votes, strict=True)}
    return [_vote_data(cast.get(number, Vote(None))) for number in range(1, len(result.rounds) + 1)]


def _vote_data(vote: Vote) -> Json:
    probability = vote.probabilities[vote.label] if vote.label and vote.probabilities else 1
    return {"label": vote.label, "probability": probability, "reason": vote.reason}
