"""The lines above the text that say what the model is doing, and what to do next."""

from atc_core.actions.desk import Work
from atc_core.actions.editing import Place
from atc_core.actions.suggesting import Suggester, Votes
from atc_core.documents.wording import counted
from atc_core.ui.editor_data import Json


def _notice(level: str, text: str, *actions: Json) -> Json:
    return {"level": level, "text": text, "actions": actions}


def _go_to(page: str, title: str) -> Json:
    return {"title": title, "name": "page", "page": page}


def model_notices(suggester: Suggester, work: Work, votes: Votes) -> list[Json]:
    result = votes.result
    again = {"title": "Try again", "name": "run"}
    if votes.running:
        return [_notice("busy", _activity(suggester, votes), {"title": "Stop", "name": "stop"})]
    if votes.error:
        return [_notice("warning", f"{votes.error} You can go on labelling by hand.", again)]
    if result and result.reasons:
        heading = "Some rounds abstained." if result.by_span else "No round gave a usable vote."
        return [_notice("warning", f"{heading} {' '.join(result.reasons[:2])}", again)]
    if suggester.kind.remote and any(c.span not in votes.suggestions for c in work.draft.components.values()):
        requests = counted(suggester.settings.n, "round")
        text = (
            f"Asking sends this {suggester.desk.scheme.noun} and its examples to the server, in {requests}."
        )
        return [_notice("info", text, {"title": "Ask the model", "name": "run"})]
    return []


def _activity(suggester: Suggester, votes: Votes) -> str:
    if suggester.kind.reads == "pool":
        return "Learning from the pool. You can start labelling meanwhile."
    if votes.result and votes.fresh:
        return (
            f"The model is voting: {len(votes.result.ballots)} of {len(votes.result.rounds)} rounds are in."
        )
    return "Choosing examples. The first time, this may download a small embedding model."


def progress_notices(place: Place, work: Work) -> list[Json]:
    if work.draft.finished and place.totals.finished == place.totals.documents:
        actions = _go_to("Export", "Export"), _go_to("Documents", "Add documents")
        return [_notice("done", "Every document is finished.", *actions)]
    if work.stored.practice:
        text = "This is a practice text, written by a model. Click a highlight, then press a number to relabel it."
        return [_notice("hint", text, _go_to("Documents", "Add your own"))]
    return []
