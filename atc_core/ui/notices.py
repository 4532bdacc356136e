"""The lines above the text that say what the model is doing, and what to do next."""

from atc_core.actions.desk import Work
from atc_core.actions.editing import Place
from atc_core.actions.estimating import estimate
from atc_core.actions.jobs import Job
from atc_core.actions.model_shelf import chosen
from atc_core.actions.pooling import current_pool
from atc_core.actions.suggesting import Suggester, Votes
from atc_core.documents.ballots import Usage
from atc_core.ui.editor_data import Json


def _notice(level: str, text: str, *actions: Json) -> Json:
    return {"level": level, "text": text, "actions": actions}


def _go_to(page: str, title: str) -> Json:
    return {"title": title, "name": "page", "page": page}


def model_notices(suggester: Suggester, work: Work, votes: Votes) -> list[Json]:
    result = votes.result
    again = {"title": "Try again", "name": "run"}
    uncovered = not result or any(c.span not in result.spans for c in work.draft.components.values())
    if votes.running:
        return [_notice("busy", _activity(suggester, votes.running), {"title": "Stop", "name": "stop"})]
    if votes.error:
        return [_notice("warning", f"{votes.error} You can go on labelling by hand.", again)]
    if uncovered and work.draft.components and (suggester.needs_a_click or suggester.kind.by_hand):
        return [_notice("info", _before_asking(suggester, work), {"title": "Ask the model", "name": "run"})]
    if not result:
        return []
    if suggester.kind.by_hand and (
        waiting := [b.round for b in result.ballots if not all(v.label for v in b.votes)]
    ):
        text = f"Copy each round’s prompt into a new chat and paste its reply. {len(waiting)} to go."
        return [
            _notice(
                "hint",
                text,
                {"title": f"Open round {waiting[0]}", "name": "tab", "tab": "Prompt", "round": waiting[0]},
            )
        ]
    if result.reasons:
        heading = "Some rounds abstained." if result.by_span else "No round gave a usable vote."
        return [_notice("warning", f"{heading} {' '.join(result.reasons[:2])}", again)]
    if suggester.kind.remote:
        usage, price = Usage.of(result.ballots), chosen(suggester.desk, suggester.settings, "model").price
        return [
            _notice(
                "hint",
                f"The server reported {usage.describe(price)}."
                if usage.requests
                else "All replies came from the cache.",
            )
        ]
    return []


def _before_asking(suggester: Suggester, work: Work) -> str:
    desk, settings = suggester.desk, suggester.settings
    if suggester.kind.remote:
        model = chosen(desk, settings, "model")
        usage = estimate([work.draft.as_decided().document], suggester.ensemble(current_pool(desk)))
        return (
            f"Asking sends this {desk.scheme.noun} and its examples to {model.title}: about "
            f"{usage.describe(model.price)}."
        )
    if suggester.needs_a_click:
        return f"Choosing examples sends titles or texts to {chosen(desk, settings, 'embedder').title}."
    return "The components have changed. Asking again makes new prompts, and drops the pasted replies."


def _activity(suggester: Suggester, job: Job) -> str:
    if suggester.kind.reads == "pool":
        return "Learning from the pool. You can start labelling meanwhile."
    if job.value:
        return f"The model is voting: {len(job.value.ballots)} of {len(job.value.rounds)} rounds are in."
    return "Choosing examples. The first time, this may download a small embedding model."


def progress_notices(place: Place, work: Work) -> list[Json]:
    if work.draft.finished and place.totals.finished == place.totals.documents:
        actions = _go_to("Export", "Export"), _go_to("Documents", "Add documents")
        return [_notice("done", "Every document is finished.", *actions)]
    if work.stored.practice:
        text = (
            "This is a practice text, written by a model. Click a highlight, then "
            "press a number to relabel it."
        )
        return [_notice("hint", text, _go_to("Documents", "Add your own"))]
    return []
