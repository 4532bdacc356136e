"""The models and embedders that the user has added. Keys are never among what is stored."""

import os
import threading
from collections.abc import Hashable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from time import perf_counter
from typing import Literal, get_args
from urllib.parse import urlsplit

from pydantic import TypeAdapter

from atc_core.actions import jobs
from atc_core.actions.desk import GUEST, Desk
from atc_core.actions.jobs import Job, Share
from atc_core.clients import hub
from atc_core.clients.openai_server import address_of
from atc_core.documents.ballots import Price
from atc_core.documents.document import Document, Span, digest
from atc_core.documents.settings import Keys, RunSettings
from atc_core.errors import AtcError, NotAllowed
from atc_core.models import MODELS, kind_of
from atc_core.models.record import RECORD_FILE
from atc_core.selection.pool import Pool
from atc_core.voting import Ensemble
from atc_core.workspace import projects
from atc_core.workspace.database import get_fact, set_fact
from atc_core.workspace.rows import Database

Role = Literal["model", "embedder"]


@dataclass(frozen=True)
class Choice:
    role: Role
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

    @property
    def ready(self) -> bool:
        """Choosing it starts no large download. The default embedder is small, and fetches itself."""
        if self.role == "model" and kind_of(self.name).trained:
            return True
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


_CHOICES = TypeAdapter(list[Choice])
_ALWAYS_THERE = [
    *(Choice("model", name) for name, kind in MODELS.items() if kind.usage == name),
    Choice("embedder", RunSettings().embedder),
]


def host_of(server: str) -> str:
    try:
        return urlsplit(address_of(server)).netloc.rpartition("@")[2]
    except AtcError:
        return "an invalid address"


def added(desk: Desk) -> list[Choice]:
    with desk.workspace.reading() as db:
        return _added(db, desk)


def _added(db: Database, desk: Desk) -> list[Choice]:
    stored = _CHOICES.validate_python(get_fact(db, "models") or [])
    return [replace(choice, name=desk.workspace.relocated(choice.name)) for choice in stored]


def choices(desk: Desk, role: Role) -> list[Choice]:
    """Those that this person may use. A guest gets no remote one."""
    return [
        choice
        for choice in (*_ALWAYS_THERE, *added(desk))
        if choice.role == role
        and (desk.is_manager or not choice.remote or (choice.shared and desk.person != GUEST))
    ]


def check_allowed(desk: Desk, settings: RunSettings) -> None:
    """Only a manager names paths and servers, so others must keep to the models that were added for them."""
    desk.require("guest")
    for role in () if desk.is_manager else get_args(Role):
        if chosen(desk, settings, role) not in choices(desk, role):
            raise NotAllowed(
                f"That {role} is not open to you. Choose another in the sidebar, or ask a manager."
            )


def chosen(desk: Desk, settings: RunSettings, role: Role) -> Choice:
    name, server = (
        (settings.model, settings.server)
        if role == "model"
        else (settings.embedder, settings.embedder_server)
    )
    wanted = Choice(role, name, server)
    return next((choice for choice in choices(desk, role) if choice.identity == wanted.identity), wanted)


def subjects_of(desk: Desk, settings: RunSettings) -> list[Hashable]:
    """Names the model, and the embedder if it is used, for the jobs that must end when one is removed."""
    used = [Choice("model", settings.model, settings.server)]
    if kind_of(settings.model).reads != "pool":
        used.append(Choice("embedder", settings.embedder, settings.embedder_server))
    return [desk.subject("model", choice.identity) for choice in used]


def local_choice(role: Role, typed: str) -> Choice:
    """What a path or a name on Hugging Face stands for."""
    # A path copied in a file manager comes in quotation marks.
    name = typed.strip().strip("\"'").removeprefix("gguf:").removeprefix("hf:")
    if role == "embedder" or not name:
        return Choice(role, name)
    if os.path.isfile(os.path.join(folder := os.path.expanduser(name), RECORD_FILE)):  # noqa: PTH111, PTH113, PTH118
        return Choice(role, str(Path(folder).resolve()))
    return Choice(role, ("gguf:" if name.lower().endswith(".gguf") else "hf:") + name)


def add(desk: Desk, choice: Choice) -> None:
    """Adding one again changes its price."""
    desk.require("manager")
    if choice.role == "model":
        kind_of(choice.name)
    if choice.name in ("", "openai:"):
        raise AtcError("Enter the model’s name.")
    if choice.server:
        choice = replace(choice, server=address_of(choice.server))
        if "@" in urlsplit(choice.server).netloc or urlsplit(choice.server).query:
            raise AtcError("The address is stored, so it must hold no key or password. Use the key field.")
    if choice.identity not in [known.identity for known in _ALWAYS_THERE]:
        put(desk, choice)


def put(desk: Desk, choice: Choice) -> None:
    """For a job that a manager started, and may since have signed out of."""
    _replace(desk, choice, [choice])


def remove(desk: Desk, choice: Choice) -> None:
    """Downloaded files stay in the Hugging Face cache, which other programs share."""
    desk.require("manager")
    default = choices(desk, choice.role)[0]
    with desk.workspace.writing() as db:
        for seat, settings in _users(db, desk, choice).items():
            projects.set_settings(db, seat, default.applied_to(settings))
    _replace(desk, choice, [])
    jobs.end([desk.subject("model", choice.identity)], f"the {choice.role} was removed")


def count_users(desk: Desk, choice: Choice) -> int:
    """In how many projects it is chosen, counted once for each person."""
    with desk.workspace.reading() as db:
        return len(_users(db, desk, choice))


def _users(db: Database, desk: Desk, choice: Choice) -> dict[projects.Seat, RunSettings]:
    found = {
        seat: settings.model_copy(update={"model": desk.workspace.relocated(settings.model)})
        for seat, settings in projects.all_settings(db).items()
    }
    return {seat: settings for seat, settings in found.items() if choice.applied_to(settings) == settings}


def _replace(desk: Desk, old: Choice, new: list[Choice]) -> None:
    with desk.workspace.writing() as db:
        others = [choice for choice in _added(db, desk) if choice.identity != old.identity]
        set_fact(db, "models", _CHOICES.dump_python(others + new))


def find_download(choice: Choice) -> Job | None:
    return jobs.find(("download", choice.files))


def start_download(desk: Desk, choice: Choice) -> Job:
    """Any annotator's Prompt tab would fetch the default embedder too."""
    desk.require("annotator" if choice in _ALWAYS_THERE else "manager")

    def download(job: Job) -> None:
        hub.download(choice.files, lambda *share: job.report(Share(*share)), job.cancel)

    return jobs.start(("download", choice.files), download, True, [desk.subject("model", choice.identity)])


def try_out(desk: Desk, choice: Choice, keys: Keys, cancel: threading.Event) -> str:
    """Sends one invented sentence, which the time makes new to every cache."""
    desk.require("manager")
    sentence = "every bus stop needs a bench"
    text = f"{sentence}, I wrote at {datetime.now():%X.%f}."
    settings = choice.applied_to(RunSettings(k=0, n=1))
    started = perf_counter()
    if choice.role == "embedder":
        from atc_core.selection.embeddings import Embedder

        answer = f"a vector of {len(Embedder.of(settings, keys).encode([text])[0])} numbers"
    else:
        document = Document(text, (Span.between(0, len(sentence)),))
        result = Ensemble(Pool(), desk.scheme, settings, keys).vote(document, cancel)
        if not result.suggestions[0]:
            raise AtcError(" ".join(result.reasons))
        answer = f"the label {result.suggestions[0].label}"
    return f"It works: it answered a test sentence with {answer} in {perf_counter() - started:.1f} s."
