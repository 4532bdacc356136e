"""The tabs that show how the votes came about."""

from html import escape

import streamlit as st

from atc_core.actions import Job, OpenDocument, jobs
from atc_core.actions.suggest.inspecting import Inspection, admit_inspection, inspect, is_preview
from atc_core.actions.suggest.suggester import Suggester, VotingStatus
from atc_core.documents import digest
from atc_core.documents.ballots import Exchange
from atc_core.documents.layout import title_of
from atc_core.formats.highlights import highlight
from atc_core.models.llm.paste import WAITING
from atc_core.prompting.prompts import estimate_tokens
from atc_core.selection.selectors import SELECTORS, embeds_remotely
from atc_core.ui.widgets import errors_as_messages, say

TABS = ("Prompt", "Demonstrations", "Votes")


def prepare(tab: str, suggester: Suggester, opened: OpenDocument, votes: VotingStatus) -> Job | None:
    """Starts the inspection if the open tab needs one, so that no selector runs before."""
    if tab not in ("Prompt", "Demonstrations") or not opened.draft.components:
        return None
    previews = is_preview(suggester, votes.result)
    if previews and embeds_remotely(suggester.settings) and st.session_state.get("preview") != opened.id:
        return None
    job = inspect(suggester, opened, votes.result)
    job.done.wait(0.2)
    return job


def show(
    tab: str, suggester: Suggester, opened: OpenDocument, votes: VotingStatus, inspection: Job | None
) -> None:
    if tab in TABS and not opened.draft.components:
        say("info", "There is nothing to vote on until the text has components.")
    elif tab == "Votes":
        from atc_core.ui.editor.vote_chart import show_vote_chart

        show_vote_chart(opened, votes, suggester.context.scheme, suggester.links)
    elif tab in TABS and not inspection:
        say("info", "Choosing examples sends titles or texts, the pool’s too, to the embedding server.")
        st.button("Choose examples", on_click=lambda: st.session_state.update(preview=opened.id))
    elif inspection:
        _say_who_reads_it(suggester)
        if inspection.running:
            say("info", "Choosing examples. The first time, this downloads a small embedding model (90 MB).")
        elif inspection.error:
            say("warning", inspection.error)
            st.button("Try again", on_click=jobs.forget, args=[inspection.key])
        else:
            admit_inspection(suggester.context, opened, inspection.value)
            if tab == "Prompt":
                _prompts(inspection.value, suggester, opened)
            else:
                _demonstrations(inspection.value, suggester)


def _say_who_reads_it(suggester: Suggester) -> None:
    if suggester.model.uses_demonstrations():
        if suggester.model.prompt_note:
            st.caption(suggester.model.prompt_note)
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(
                "info",
                "A preview of what an LLM would get. This model reads no prompt and no demonstrations.",
            )
            if st.button(
                "Switch to few-shot", help="A small learner that does vote from these examples, with no LLM."
            ):
                suggester.context.save_settings(suggester.settings.model_copy(update={"model": "few-shot"}))
                st.rerun()


def _prompts(inspection: Inspection, suggester: Suggester, opened: OpenDocument) -> None:
    if inspection.result.spans != opened.draft.document.spans:
        say(
            "info",
            "The components have changed since this prompt was made. Its numbers are the earlier ones.",
        )
    rounds = range(1, len(inspection.exchanges) + 1)
    st.session_state.round = number if (number := st.session_state.get("round")) in rounds else 1
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Round",
            rounds,
            format_func="Round {}".format,
            key="round",
            required=True,
            label_visibility="collapsed",
        )
        number = st.session_state.round
        exchanges = inspection.exchanges[number - 1]
        asked = 1
        if len(exchanges) > 1:
            asked = st.number_input("Component", 1, len(exchanges), width=140)
        exchange = exchanges[asked - 1]
        examples = ", ".join(map(str, inspection.result.rounds[number - 1])) or "none"
        st.caption(f"{_tokens(exchange)} · examples in this order: {examples}")
    st.container(key="prompt" if suggester.model.runs_unattended() else "prompt-to-copy").code(
        exchange.prompt,
        language=None,
        wrap_lines=True,
        height=260 if suggester.model.reads_prompts() else 460,
    )
    ballot = next((ballot for ballot in inspection.result.ballots if ballot.round == number), None)
    if not suggester.model.runs_unattended() and ballot:
        _ask_for_reply(suggester, opened, number, asked - 1, exchange)
    elif suggester.model.reads_prompts():
        st.markdown("**Raw reply**" + " (from the cache)" * exchange.cached)
        if exchange.reply:
            st.code(exchange.reply, language=None, wrap_lines=True)
        elif not ballot:
            st.caption("No reply yet.")
    for reason in dict.fromkeys(vote.reason for vote in ballot.votes if vote.reason) if ballot else ():
        if reason != WAITING:
            say("warning", f"This round abstained. {reason}")


def _ask_for_reply(
    suggester: Suggester, opened: OpenDocument, number: int, index: int, exchange: Exchange
) -> None:
    key = f"reply {opened.id} {number} {index} {digest(exchange.prompt)}"
    with st.form(f"form {key}", border=False), errors_as_messages():
        reply = st.text_area(
            "Copy the prompt above into a new chat, and paste the reply here", exchange.reply, key=key
        )
        if st.form_submit_button("Count this reply", type="primary") and reply.strip():
            suggester.paste_reply(opened, number, exchange.prompt, index, reply)
            st.rerun()


def _tokens(exchange: Exchange) -> str:
    if exchange.prompt_tokens:
        return f"{exchange.prompt_tokens:,} prompt tokens, {exchange.reply_tokens:,} in the reply"
    return f"About {estimate_tokens(exchange.prompt):,} tokens"


def _demonstrations(inspection: Inspection, suggester: Suggester) -> None:
    result, scheme = inspection.result, suggester.context.scheme
    if not result.neighbours:
        say(
            "info",
            "No examples: this is zero-shot. Raise k in the sidebar, or add labelled documents to the pool.",
        )
        return
    measure = SELECTORS[suggester.settings.selector].measure
    chosen = (
        f"The {len(result.neighbours)} nearest in the pool, by {measure}"
        if measure
        else "A random part of the pool"
    )
    st.caption(
        f"{chosen}. Each round draws {len(result.rounds[0])} of them. Click one to read it with its labels."
    )
    rows = [f"<header>{_row(('No.', 'Document', 'Similarity', 'Drawn in rounds'))}</header>"]
    for rank, (neighbour, example) in enumerate(zip(result.neighbours, inspection.examples, strict=True), 1):
        title = title_of(example.document, scheme.first_line_is_title)[:120] if example else ""
        drawn = " ".join(str(number) for number, ranks in enumerate(result.rounds, 1) if rank in ranks)
        similarity = f"{neighbour.similarity:.3f}" if measure else "–"
        cells = (
            rank,
            f"{escape(title)} <small>{escape(neighbour.name)}</small>",
            similarity,
            drawn or "none",
        )
        text = (
            highlight(example.document, example.labels, scheme)
            if example
            else "<p>It has since left the pool.</p>"
        )
        rows.append(f"<details><summary>{_row(cells)}</summary>{text}</details>")
    st.html(f'<div class="atc-neighbours">{"".join(rows)}</div>')


def _row(cells: tuple[object, ...]) -> str:
    return "".join(f"<span>{cell}</span>" for cell in cells)
