"""What the editor in the browser is told."""

from dataclasses import asdict
from typing import Any

from atc_core.actions.desk import Work
from atc_core.actions.editing import Place
from atc_core.actions.suggesting import Votes
from atc_core.documents.annotations import Component
from atc_core.documents.ballots import Vote
from atc_core.documents.decisions import in_force
from atc_core.documents.layout import display_blocks
from atc_core.documents.scheme import LabelScheme

Json = dict[str, Any]


def scheme_data(scheme: LabelScheme) -> Json:
    labels = [
        label.model_dump() | {"display": scheme.display(label.name), "colour": scheme.colour(label.name)}
        for label in scheme.labels
    ]
    return scheme.model_dump() | {"labels": labels}


def queue_data(place: Place) -> Json:
    nearby = [
        {"id": entry.id, "number": number, "name": entry.name, "finished": entry.finished}
        for number, entry in enumerate(place.nearby, place.first_nearby)
    ]
    return {"total": place.totals.documents, "nearby": nearby}


def document_data(work: Work, votes: Votes, notices: list[Json]) -> Json:
    draft, result = work.draft, votes.result
    annotated = draft.as_decided()
    rounds = result.rounds if result else ()
    ballots = {ballot.round: ballot.votes for ballot in result.ballots} if result else {}
    columns = {span: index for index, span in enumerate(result.spans)} if result and ballots else {}

    def component_data(component: Component) -> Json:
        key, suggestion, column = component.id, component.suggestion, columns.get(component.span)
        cast = (
            []
            if column is None
            else [ballots[n][column] if n in ballots else None for n in range(1, len(rounds) + 1)]
        )
        return {
            "key": key,
            "id": key,
            "fragments": component.span.fragments,
            "text": component.span.text_in(annotated.text),
            "label": component.label,
            "source": component.source,
            "decided": key in draft.decided,
            "offered": draft.offered(key, suggestion),
            "doubtful": key not in draft.decided and component.doubtful,
            "suggestion": suggestion and asdict(suggestion),
            "votes": [_vote_data(vote or Vote(None)) for vote in cast],
        }

    blocks = display_blocks(annotated.document, draft.scheme.first_line_is_title)
    return {
        "id": work.id,
        "name": annotated.name,
        "text": annotated.text,
        "blocks": [{"start": start, "end": end, "title": is_title} for (start, end), is_title in blocks],
        "components": [component_data(component) for component in draft.shown(votes.suggestions)],
        "finished": draft.finished,
        "undoable": len(in_force(work.decisions)[0]),
        "rounds": rounds,
        "remark": result.remark if result else "",
        "notices": notices,
    }


def _vote_data(vote: Vote) -> Json:
    probability = vote.probabilities[vote.label] if vote.label and vote.probabilities else 1
    return {"label": vote.label, "probability": round(probability, 3), "reason": vote.reason}
