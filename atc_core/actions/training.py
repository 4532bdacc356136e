"""Fine-tuning a model on a project's pool, in the background."""

from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from atc_core.actions import Job, ProjectContext, jobs, model_catalog
from atc_core.actions.blindness import admit_texts
from atc_core.actions.model_catalog import ModelEntry
from atc_core.actions.pooling import current_pool
from atc_core.formats.writing import file_name_for
from atc_core.models.finetuned.manifest import TrainingOptions
from atc_core.support import AtcError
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
        """An estimate that ignores the first step, which includes loading the model."""
        timed = len(self.losses) - 1
        return (monotonic() - self.first_step_at) / timed * (self.steps - timed - 1) if timed > 0 else None


def find_training(context: ProjectContext) -> Job | None:
    """The workspace's training job. There is one at a time, since it takes the whole machine."""
    return jobs.find(("train", context.workspace))


def start_training(context: ProjectContext, name: str, options: TrainingOptions) -> Job:
    """Starts a training, which adds its model to the workspace's models at the end."""
    context.require("manager")
    if not name.strip():
        raise AtcError("Give the model a name.")
    file_name = file_name_for(name.strip().replace("/", "_").replace("\\", "_")).lstrip(".")
    folder = context.workspace.folder / MODELS_FOLDER / file_name
    options = with_defaults(options)

    def run(job: Job) -> Training:
        job.report(training := Training(context.project.id))
        from atc_core.training.run import train

        with lease(context.workspace, "train", job.cancel):
            training.folder = train(
                current_pool(context).pool, context.scheme, options, folder, job.cancel, training.note
            )
        model_catalog.put(context, ModelEntry("model", str(training.folder)))
        return training

    project = context.subject("project", context.project.id)
    return jobs.start(("train", context.workspace), run, again=True, about=[project])


def training_set(context: ProjectContext, options: TrainingOptions) -> bytes:
    context.require("manager")
    from atc_core.training.chats import chat_jsonl

    pool = current_pool(context).pool
    admit_texts(context, (example.document.fingerprint for example in pool.examples))
    return chat_jsonl(pool, context.scheme, options)
