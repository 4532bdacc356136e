"""The Models page."""

import tomllib
from dataclasses import replace

import streamlit as st

from atc_core.actions import ProjectContext, jobs, model_catalog
from atc_core.actions.model_catalog import ModelEntry, ModelUse
from atc_core.clients import hub
from atc_core.clients.openai_server import list_models
from atc_core.documents.ballots import Price
from atc_core.support import ASSETS, counted
from atc_core.support.wording import file_size
from atc_core.ui.api_keys import key_field, typed_keys
from atc_core.ui.widgets import ask_first, bytes_done, errors_as_messages, mirroring, say, watch

_ROLES: dict[ModelUse, str] = {"model": "Labelling", "embedder": "Finding similar examples (embeddings)"}
_ADDRESSES = (
    "Ollama: `http://localhost:11434/v1` · LM Studio: `http://localhost:1234/v1` · llama.cpp: "
    "`http://localhost:8080/v1` · vLLM: `http://HOST:8000/v1` · Azure: "
    "`https://NAME.openai.azure.com/openai/v1`"
)


def render(context: ProjectContext) -> None:
    st.write(
        "The built-in committee, the few-shot learner and **Copy and paste** (for any chat window) need no "
        "set-up. Add a language model here, and the sidebar on Annotate offers it too."
    )
    # In one container, so that the tabs below keep their place, and the open one stays open.
    with st.container(key="cards"):
        for entry in model_catalog.added(context):
            with st.container(border=True), errors_as_messages():
                _card(context, entry)
    st.subheader("Add one")
    local, server = st.tabs(["On this computer", "On a server"])
    with local, errors_as_messages():
        _add_local(context)
    with server, errors_as_messages():
        _add_remote(context)


def _card(context: ProjectContext, entry: ModelEntry) -> None:
    key = str(entry.identity)
    missing = not entry.is_ready(context.scheme)
    # A test depends on the key, so its outcome belongs to this session.
    job = model_catalog.find_download(entry) if missing else st.session_state.get(f"test {key}")
    settings = context.settings()
    in_use = model_catalog.chosen(context, settings, entry.role).identity == entry.identity
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"{entry.title}{' (embedder)' * (entry.role == 'embedder')}", width="stretch")
        busy = bool(job and job.running)
        if not missing:
            if st.button("Test", key=f"start test {key}", disabled=busy, help="Sends one invented sentence."):
                keys = dict(typed_keys())
                st.session_state[f"test {key}"] = jobs.start(
                    object(), lambda test: model_catalog.try_out(context, entry, keys, test.cancel)
                )
                st.rerun()
            if st.button("In use" if in_use else "Use", key=f"use {key}", disabled=in_use):
                context.save_settings(entry.applied_to(settings))
                st.rerun()
        if st.button("Remove", key=f"remove {key}", disabled=busy):
            _confirm_removal(context, entry)
    if entry.remote:
        key_field(entry.server, key)
        if context.in_team:
            sharing = mirroring(
                f"shared {key}",
                entry.shared,
                lambda on: model_catalog.add(context, replace(entry, shared=on)),
            )
            st.checkbox("Annotators may use it", **sharing)
    if job and job.running:
        watch(job, bytes_done if missing else lambda _: (0, "Testing. A local model has to load first."))
        return
    if job and (job.error or not missing):
        say("warning" if job.error else "success", job.error or job.value)
    if missing and st.button(
        f"Download {file_size(_download_size(entry.files))}", key=f"get {key}", type="primary"
    ):
        model_catalog.start_download(context, entry)
        st.rerun()


def _confirm_removal(context: ProjectContext, entry: ModelEntry) -> None:
    def remove() -> str:
        model_catalog.remove(context, entry)
        return f"Removed {entry.title}."

    warning = f"This removes {entry.title} from the list, and stops its jobs. Its files and votes stay."
    if users := model_catalog.count_users(context, entry):
        default = model_catalog.choices(context, entry.role)[0]
        warning += f" It is chosen in {counted(users, 'place')}, where {default.title} takes over."
    ask_first(f"Remove the {entry.role}", warning, remove, "Remove it", "Keep it")


@st.cache_data(ttl=600, show_spinner="Asking for the size")
def _download_size(name: str) -> int:
    return hub.download_size(name)


def _add(context: ProjectContext, entry: ModelEntry) -> None:
    model_catalog.add(context, entry)
    # Its card may be scrolled out of sight.
    st.toast("Added to the list at the top of this page.")
    st.rerun()


def _add_local(context: ProjectContext) -> None:
    st.caption(
        "No text leaves this computer. These are suggestions on their merits; none was run with this app."
    )
    for model in tomllib.loads((ASSETS / "recommended_models.toml").read_text("utf-8"))["models"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{model['memory']} of memory** · {model['about']}", width="stretch")
            if st.button("Add", key=model["name"]):
                _add(context, ModelEntry("model", model["name"]))
    if not hub.llama_cpp_installed():
        st.write("The 4-bit (GGUF) models need one extra. Install it once, in a terminal:")
        st.code(hub.INSTALL_LLAMA_CPP, "sh")
    with st.form("local"):
        name = st.text_input(
            "Or any other: a .gguf file, a model’s folder, or its name on Hugging Face",
            placeholder="OWNER/MODEL, or OWNER/REPOSITORY/FILE.gguf",
        )
        role = st.radio("It is for", _ROLES, format_func=_ROLES.__getitem__, horizontal=True)
        if st.form_submit_button("Add this model"):
            _add(context, model_catalog.local_choice(role, name))


def _add_remote(context: ProjectContext) -> None:
    st.caption("Any OpenAI-compatible server. It gets your texts and the examples, but only when you click.")
    left, right = st.columns(2)
    server = (
        left.text_input(
            "Address",
            placeholder=f"Leave empty for {model_catalog.host_of('')}",
            key="server address",
            persist_state="session",
        )
        .strip()
        .rstrip("/")
    )
    with right:
        key_field(server, "new")
    st.caption(_ADDRESSES)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        asked = st.button("List its models")
        field = st.container()
    listed = st.session_state.setdefault("listed models", {})
    if asked:
        with errors_as_messages(), st.spinner("Asking the server"):
            listed[server] = list_models(server, typed_keys().get(server, ""))
    name = field.selectbox(
        f"Model ({len(listed[server])} listed)" if server in listed else "Model",
        listed.get(server, []),
        index=None,
        accept_new_options=True,
        placeholder="Choose one, or type any id",
        key="server model",
    )
    role = st.radio("It is for", _ROLES, format_func=_ROLES.__getitem__, horizontal=True)
    entry = ModelEntry(role, f"openai:{(name or '').strip()}", server)
    if role == "model":
        left, right = st.columns(2)
        prompt = left.number_input("Price of a million input tokens (optional)", 0.0, format="%g")
        entry = replace(
            entry, price=Price(prompt, right.number_input("Of a million output tokens", 0.0, format="%g"))
        )
    if st.button("Add this server’s model", type="primary"):
        _add(context, entry)
