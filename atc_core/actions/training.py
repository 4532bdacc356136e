"""Fine-tuning a model on a project's pool, in the background."""

from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from atc_core.actions import jobs, model_shelf
from atc_core.actions.blindness import admit_texts
from atc_core.actions.desk import Desk
from atc_core.actions.jobs import Job
from atc_core.actions.model_shelf import Choice
from atc_core.actions.pooling import current_pool
from atc_core.errors import AtcError
from atc_core.formats.writing import file_name_for
from atc_core.models.record import TrainingOptions
from atc_core.training import with_defaults
from atc_core.workspace.database import MODELS_FOLDER
from atc_core.workspace.leases import lease


@dataclass
class Training:
    project_id: int
    steps: int = 0
    losses: list[float] = field(default_factory=list)
    first_step_at: float = 0
    folder: Path | None = None

    def note(self, step: int, steps: int, loss: float) -> None:
        self.first_step_at = self.first_step_at or monotonic()
        self.steps = steps
        self.losses.append(loss)

    @property
    def seconds_left(self) -> float | None:
        """The first step is not timed, since it includes loading the model."""
        timed = len(self.losses) - 1
        return (monotonic() - self.first_step_at) / timed * (self.steps - timed - 1) if timed > 0 else None


def find_training(desk: Desk) -> Job | None:
    """One at a time in a workspace: a training takes the whole machine."""
    return jobs.find(("train", desk.workspace))


def start_training(desk: Desk, name: str, options: TrainingOptions) -> Job:
    """The model is added to the workspace's models when it is whole."""
    desk.require("manager")
    if not name.strip():
        raise AtcError("Give the model a name.")
    file_name = file_name_for(name.strip().replace("/", "_").replace("\\", "_")).lstrip(".")
    folder = desk.workspace.folder / MODELS_FOLDER / file_name
    options = with_defaults(options)

    def run(job: Job) -> Training:
        job.report(training := Training(desk.project.id))
        from atc_core.training.run import train

        with lease(desk.workspace, "train", job.cancel):
            training.folder = train(
                current_pool(desk).pool, desk.scheme, options, folder, job.cancel, training.note
            )
        model_shelf.put(desk, Choice("model", str(training.folder)))
        return training

    return jobs.start(("train", desk.workspace), run, True, [desk.subject("project", desk.project.id)])


def training_set(desk: Desk, options: TrainingOptions) -> bytes:
    desk.require("manager")
    from atc_core.training.chats import chat_jsonl

    pool = current_pool(desk).pool
    admit_texts(desk, (example.document.fingerprint for example in pool.examples))
    return chat_jsonl(pool, desk.scheme, options)
