"""What every step shares: the chosen text, model and settings, and getting votes on them."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import lru_cache

import streamlit as st

from atc_core.actions import Job, ProjectContext, jobs, model_catalog
from atc_core.actions.blindness import admit_texts
from atc_core.actions.context import GUEST
from atc_core.actions.learn import teaching
from atc_core.actions.learn.teaching import Walkthrough
from atc_core.actions.model_catalog import ModelEntry
from atc_core.clients import hub
from atc_core.documents import Example, RunSettings, Usage
from atc_core.documents.layout import title_of
from atc_core.documents.scheme import shipped_schemes
from atc_core.pipeline import Result
from atc_core.selection.selectors import SELECTORS
from atc_core.support import counted
from atc_core.ui.api_keys import key_field, typed_keys
from atc_core.ui.learn.link import Link
from atc_core.ui.widgets import bytes_done, say, watch

MOST_EXAMPLES, MOST_ROUNDS = 10, 9
STAND_IN = "The few-shot learner is a small stand-in for an LLM. It learns from each round’s examples alone."

_EMBEDDER = ModelEntry("embedder", RunSettings().embedder)
# Choices that only make sense for one text.
_OF_ONE_TEXT = ("examples", "instructions", "counted")


class Classroom:
    def __init__(self, context: ProjectContext) -> None:
        self.context, self.link = context, Link()
        self.has_embedder = hub.is_downloaded(_EMBEDDER.files)
        student = st.session_state.setdefault("student", secrets.token_hex(8))
        link, offered = self.link, model_catalog.choices(context, "model")
        self.models = {
            c.token: c
            for c in offered
            if c.is_ready(context.scheme) and c.model(context.scheme).runs_unattended()
        }
        in_context = [
            token for token, entry in self.models.items() if entry.model(context.scheme).uses_demonstrations()
        ]
        corpora = {name: f"Sample {name}" for name in shipped_schemes()}
        if context.person != GUEST:
            corpora["project"] = "This project’s pool"
        source = link.choose("corpus", list(corpora))
        with st.sidebar:
            st.selectbox(
                "Texts",
                corpora,
                format_func=corpora.__getitem__,
                **link.bind("corpus", ("essay", *_OF_ONE_TEXT)),
            )
        own = source == "project"
        self.corpus = teaching.project_corpus(context) if own else teaching.sample_corpus(source)
        texts = dict(zip(self.corpus.ids, self.corpus.texts, strict=True))
        example, self.model = (
            texts[link.choose("essay", list(texts))],
            self.models[link.choose("model", in_context)],
        )
        settings = RunSettings(
            selector=link.choose("selector", list(SELECTORS), "title" if self.has_embedder else "length"),
            k=link.number("k", 1, MOST_EXAMPLES, 5),
            n=link.number("n", 1, MOST_ROUNDS, 5),
            seed=link.number("seed", 0, 9999, 0),
            info=link.choose("info", [True, False]),
            essay=link.choose("full", [True, False]),
            fts=link.choose("fts", [False, True]),
        )
        self.walk = Walkthrough(self.corpus, example, self.model.applied_to(settings), owner=student)
        with st.sidebar:
            titles = {id_: self.title(text) for id_, text in texts.items()}
            st.selectbox(self.corpus.scheme.noun.capitalize(), **link.among("essay", titles, _OF_ONE_TEXT))
            models = {token: self.models[token].title for token in in_context}
            st.selectbox("Model", **link.among("model", models))
            if self.model.remote:
                key_field(self.model.server, "learn")
            st.number_input("Seed", 0, 9999, **link.bind("seed"))
            st.caption("This page’s address holds all of this. Copy it to give others the same view.")
        if link.unknown("model") or link.unknown("essay"):
            say(
                "warning",
                "That link names a model or a text that is not here, so this view differs from the sender’s.",
            )

    @property
    def has_llm(self) -> bool:
        return self.walk.predictor.model.reads_prompts()

    def title(self, example: Example) -> str:
        return title_of(example.document, self.corpus.scheme.first_line_is_title)[:80]

    def choose_selector(self) -> None:
        titles = {name: selector.title for name, selector in SELECTORS.items()}
        st.segmented_control(
            "Selector",
            titles,
            format_func=titles.__getitem__,
            required=True,
            label_visibility="collapsed",
            **self.link.bind("selector", ["examples"]),
        )

    def selector_is_ready(self, selector: str) -> bool:
        """Whether the selector can run. If not, it offers the embedder's download."""
        if self.has_embedder or not SELECTORS[selector].embeds:
            return True
        job = model_catalog.find_download(_EMBEDDER)
        st.write(
            "This selector compares texts with a small embedding model, which has to be downloaded once."
        )
        if job and job.running:
            watch(job, bytes_done)
            return False
        if job and job.error:
            say("warning", job.error)
        if self.context.person == GUEST:
            st.write("A manager can do that on this page. Until then, choose another selector.")
        elif st.button("Download it (90 MB)", type="primary"):
            model_catalog.start_download(self.context, _EMBEDDER)
            st.rerun()
        return False

    def votes(self, walk: Walkthrough, place: str = "") -> Result | None:
        """The votes so far. An LLM's come round by round, and a remote one's only after a click."""
        admit_texts(self.context, [walk.example.document.fingerprint])
        if not walk.predictor.model.reads_prompts():
            return _quick_votes(walk)
        walk = with_keys(walk)
        job = self.job(
            walk,
            lambda own: walk.predictor.run(walk.task, own.cancel, own.report),
            walk,
            lambda: walk.usage,
            place,
        )
        if job and job.running:
            arrived = len(job.value.ballots) if job.value else 0
            watch(job, lambda running: _rounds_in(running, arrived, len(walk.task.rounds)))
        result: Result | None = job.value if job else None
        return result if result and result.ballots else None

    def warn_if_incomplete(self, walk: Walkthrough, result: Result) -> None:
        """Says so if rounds or replies are missing from a result that is about to be scored."""
        if len(result.ballots) < len(result.rounds):
            say(
                "info",
                f"Incomplete: this counts {len(result.ballots)} of {counted(len(result.rounds), 'round')}.",
            )
        elif walk.predictor.model.lacks_replies(result.ballots):
            say(
                "warning",
                "Incomplete: some requests got no reply, so this score says little about the model.",
            )

    def job(
        self,
        name: Hashable,
        work: Callable[[Job], object],
        walk: Walkthrough,
        usage: Callable[[], Usage],
        place: str,
        ask: bool = False,
    ) -> Job | None:
        """Finds or starts a job of this browser's own, so that stopping it stops nobody else's."""
        model_catalog.check_allowed(self.context, walk.settings)
        state = st.session_state
        key, about = (
            ("learn", walk.owner, name),
            [*self.context.subjects, *model_catalog.subjects_of(self.context, walk.settings)],
        )
        job, model = jobs.find(key), model_catalog.chosen(self.context, walk.settings, "model")
        if job and job.error:
            say("warning", job.error)
        if not (job or model.remote or ask):
            # The one that this place waited for before is of no more use.
            if (earlier := jobs.find(state.get(f"waiting {place}"))) and earlier.running:
                jobs.forget(earlier.key)
            state[f"waiting {place}"] = key
            return jobs.start(key, work, about=about)
        if not job or job.error or (isinstance(job.value, Result) and job.value.reasons and not job.running):
            say("info", f"Asking {model.title} takes about {usage().describe(model.price)}.")
            if st.button("Ask again" if job else "Ask the model", type="primary", key=f"ask {place}"):
                jobs.start(key, work, True, about)
                st.rerun()
        return job

    def offer_llms(self) -> None:
        """Shows a button for each LLM that has been set up."""
        llms = {
            token: entry
            for token, entry in self.models.items()
            if entry.model(self.corpus.scheme).reads_prompts()
        }
        if not self.has_llm:
            st.caption(STAND_IN + ("" if llms else " The Models page adds a real one."))
            for token, entry in llms.items():
                # In a code span, a name is not read as Markdown.
                st.button(
                    f"Switch to `{entry.title.replace('`', '')}`",
                    key=f"to {token}",
                    on_click=self.link.go,
                    args=["model", token],
                )


def with_keys(walk: Walkthrough) -> Walkthrough:
    """Adds the typed API keys. Only for an LLM's job: other results are cached for everybody."""
    return replace(walk, keys=dict(typed_keys()))


@lru_cache(maxsize=256)
def _quick_votes(walk: Walkthrough) -> Result:
    return walk.predictor.run(walk.task)


def _rounds_in(job: Job, shown: int, rounds: int) -> tuple[float, str]:
    if job.value and len(job.value.ballots) > shown:
        st.rerun()
    return shown / rounds, f"{shown} of {counted(rounds, 'round')} done"
