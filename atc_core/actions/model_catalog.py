"""The models and embedders that the user has added. Keys are never among what is stored."""

import os
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from time import perf_counter
from typing import Literal, get_args
from urllib.parse import urlsplit

from pydantic import TypeAdapter

from atc_core.actions import Job, ProjectContext, jobs
from atc_core.actions.context import GUEST
from atc_core.actions.jobs import JobProgress
from atc_core.clients import hub
from atc_core.clients.openai_server import address_of
from atc_core.documents import Document, Keys, LabelScheme, RunSettings, Span, Usage, digest
from atc_core.documents.ballots import Price
from atc_core.models import MODELS, create_model, model_class
from atc_core.models.base import Model
from atc_core.models.finetuned.manifest import MANIFEST_FILE
from atc_core.pipeline import Predictor
from atc_core.selection import Pool
from atc_core.selection.selectors import embeds_remotely
from atc_core.support import AtcError
from atc_core.support.errors import NotAllowed
from atc_core.workspace import Database, projects
from atc_core.workspace.database import get_fact, set_fact

ModelUse = Literal["model", "embedder"]


@dataclass(frozen=True)
class ModelEntry:
    role: ModelUse
    name: str
    server: str = ""
    price: Price = Price()
    # A remote model that annotators may use too.
    shared: bool = False

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.role, self.name, self.server

    @property
    def token(self) -> str:
        """A name that is safe in a link: it shows no path or address."""
        return self.name if self.name in MODELS else digest(self.identity)[:10]

    @property
    def remote(self) -> bool:
        return self.name.startswith("openai:")

    @property
    def files(self) -> str:
        """Its name for `hub`."""
        return self.name if self.role == "model" else f"embedder:{self.name}"

    def model(self, scheme: LabelScheme) -> Model:
        return create_model(scheme, self.applied_to(RunSettings()))

    def is_ready(self, scheme: LabelScheme) -> bool:
        """Whether choosing it starts no large download. The default embedder is small, and fetches itself."""
        if self.role == "model":
            return not self.model(scheme).download_name() or hub.is_downloaded(self.files)
        return self.remote or self in _ALWAYS_THERE or hub.is_downloaded(self.files)

    @property
    def title(self) -> str:
        if self.remote:
            path = urlsplit(self.server).path.rstrip("/").removesuffix("/v1")
            return f"{self.name.removeprefix('openai:')} on {host_of(self.server)}{path}"
        if self.name in MODELS:
            return MODELS[self.name].title
        return self.name.replace("\\", "/").rstrip("/").rpartition("/")[2]

    def applied_to(self, settings: RunSettings) -> RunSettings:
        server_field = "server" if self.role == "model" else "embedder_server"
        return settings.model_copy(update={self.role: self.name, server_field: self.server})


_ENTRIES = TypeAdapter(list[ModelEntry])
_ALWAYS_THERE = [
    *(ModelEntry("model", name) for name, each in MODELS.items() if each.usage == name),
    ModelEntry("embedder", RunSettings().embedder),
]


def host_of(server: str) -> str:
    try:
        return urlsplit(address_of(server)).netloc.rpartition("@")[2]
    except AtcError:
        return "an invalid address"


def added(context: ProjectContext) -> list[ModelEntry]:
    with context.reading() as db:
        return _added(db, context)


def _added(db: Database, context: ProjectContext) -> list[ModelEntry]:
    stored = _ENTRIES.validate_python(get_fact(db, "models") or [])
    return [replace(entry, name=context.workspace.relocated(entry.name)) for entry in stored]


def choices(context: ProjectContext, role: ModelUse) -> list[ModelEntry]:
    """The entries that this person may use. A guest gets no remote one."""
    return [
        entry
        for entry in (*_ALWAYS_THERE, *added(context))
        if entry.role == role
        and (context.is_manager or not entry.remote or (entry.shared and context.person != GUEST))
    ]


def check_allowed(context: ProjectContext, settings: RunSettings) -> None:
    """Raises NotAllowed if somebody other than a manager uses a model that was not added for them."""
    context.require("guest")
    for role in () if context.is_manager else get_args(ModelUse):
        if chosen(context, settings, role) not in choices(context, role):
            raise NotAllowed(
                f"That {role} is not open to you. Choose another in the sidebar, or ask a manager."
            )


def chosen(context: ProjectContext, settings: RunSettings, role: ModelUse) -> ModelEntry:
    name, server = (
        (settings.model, settings.server)
        if role == "model"
        else (settings.embedder, settings.embedder_server)
    )
    wanted = ModelEntry(role, name, server)
    return next((entry for entry in choices(context, role) if entry.identity == wanted.identity), wanted)


def subjects_of(context: ProjectContext, settings: RunSettings) -> list[Hashable]:
    """Names the model, and the embedder if it is used, for the jobs that must end when one is removed."""
    used = [ModelEntry("model", settings.model, settings.server)]
    if create_model(context.scheme, settings).uses_demonstrations():
        used.append(ModelEntry("embedder", settings.embedder, settings.embedder_server))
    return [context.subject("model", entry.identity) for entry in used]


def local_choice(role: ModelUse, typed: str) -> ModelEntry:
    """What a path or a name on Hugging Face stands for."""
    # A path copied in a file manager comes in quotation marks.
    name = typed.strip().strip("\"'").removeprefix("gguf:").removeprefix("hf:")
    if role == "embedder" or not name:
        return ModelEntry(role, name)
    if os.path.isfile(os.path.join(folder := os.path.expanduser(name), MANIFEST_FILE)):  # noqa: PTH111, PTH113, PTH118
        return ModelEntry(role, str(Path(folder).resolve()))
    return ModelEntry(role, ("gguf:" if name.lower().endswith(".gguf") else "hf:") + name)


def add(context: ProjectContext, entry: ModelEntry) -> None:
    """Adds an entry, or replaces its price and sharing if it is there already."""
    context.require("manager")
    if entry.role == "model":
        model_class(entry.name)
    if entry.name in ("", "openai:"):
        raise AtcError("Enter the model’s name.")
    if entry.server:
        entry = replace(entry, server=address_of(entry.server))
        if "@" in urlsplit(entry.server).netloc or urlsplit(entry.server).query:
            raise AtcError("The address is stored, so it must hold no key or password. Use the key field.")
    if entry.identity not in [known.identity for known in _ALWAYS_THERE]:
        put(context, entry)


def put(context: ProjectContext, entry: ModelEntry, present: bool = True) -> None:
    """Stores an entry or its absence with no role check, as for a job whose manager has signed out."""
    with context.writing() as db:
        others = [other for other in _added(db, context) if other.identity != entry.identity]
        set_fact(db, "models", _ENTRIES.dump_python(others + [entry] * present))


def remove(context: ProjectContext, entry: ModelEntry) -> None:
    """Removes an entry. Its files stay in the Hugging Face cache, which other programs share."""
    context.require("manager")
    default = choices(context, entry.role)[0]
    with context.writing() as db:
        for scope, settings in _users(db, context, entry).items():
            projects.set_settings(db, scope, default.applied_to(settings))
    put(context, entry, present=False)
    jobs.end([context.subject("model", entry.identity)], f"the {entry.role} was removed")


def count_users(context: ProjectContext, entry: ModelEntry) -> int:
    """In how many projects it is chosen, counted once for each person."""
    with context.reading() as db:
        return len(_users(db, context, entry))


def _users(
    db: Database, context: ProjectContext, entry: ModelEntry
) -> dict[projects.AnnotatorScope, RunSettings]:
    found = {
        scope: settings.model_copy(update={"model": context.workspace.relocated(settings.model)})
        for scope, settings in projects.all_settings(db).items()
    }
    return {scope: settings for scope, settings in found.items() if entry.applied_to(settings) == settings}


def find_download(entry: ModelEntry) -> Job | None:
    return jobs.find(("download", entry.files))


def start_download(context: ProjectContext, entry: ModelEntry) -> Job:
    """Starts a download. An annotator may fetch only the default embedder."""
    context.require("annotator" if entry in _ALWAYS_THERE else "manager")

    def download(job: Job) -> None:
        hub.download(entry.files, lambda *share: job.report(JobProgress(*share)), job.cancel)

    return jobs.start(("download", entry.files), download, True, [context.subject("model", entry.identity)])


def try_out(context: ProjectContext, entry: ModelEntry, keys: Keys, cancel: threading.Event) -> str:
    """Tests a model on one invented sentence, which holds the time so that no cache answers."""
    context.require("manager")
    sentence = "every bus stop needs a bench"
    text = f"{sentence}, I wrote at {datetime.now():%X.%f}."
    settings = entry.applied_to(RunSettings(k=0, n=1))
    started = perf_counter()
    if entry.role == "embedder":
        from atc_core.selection.embeddings import Embedder

        answer = f"a vector of {len(Embedder.of(settings, keys).encode([text])[0])} numbers"
    else:
        document = Document(text, (Span.between(0, len(sentence)),))
        result = Predictor(Pool(), context.scheme, settings, keys).vote(document, cancel)
        if not result.suggestions[0]:
            raise AtcError(" ".join(result.reasons))
        answer = f"the label {result.suggestions[0].label}"
    return f"It works: it answered a test sentence with {answer} in {perf_counter() - started:.1f} s."


def describe_sending(
    context: ProjectContext, settings: RunSettings, what: str, usage: Callable[[], Usage]
) -> str:
    """Says which servers get `what` under these settings. `usage` is called only for a remote model."""
    model, sentences = chosen(context, settings, "model"), []
    if model.remote:
        sentences.append(
            f"This sends {what}, with examples, to {model.title}: about {usage().describe(model.price)}."
        )
    if model.model(context.scheme).uses_demonstrations() and embeds_remotely(settings):
        embedder = chosen(context, settings, "embedder")
        sentences.append(f"Choosing examples sends titles or texts, the pool’s too, to {embedder.title}.")
    return " ".join(sentences)
