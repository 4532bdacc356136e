"""Jobs that nobody started by hand, such as refitting. The editor shows failures, and can retry."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass

from atc_core.actions import Job, ProjectContext, jobs


@dataclass(frozen=True)
class Chore:
    """A job's key. `activity` says what it does, in words that can begin a sentence."""

    context: ProjectContext
    activity: str
    name: Hashable = None

    def start(
        self,
        work: Callable[[Job], object],
        basis: object = None,
        again: bool = False,
        about: Collection[Hashable] = (),
    ) -> Job:
        subjects = [*self.context.subjects, ("chores", self.context), *about]
        return jobs.start(self, work, again, subjects, basis)


def running(context: ProjectContext) -> list[Job]:
    return [job for job in jobs.about(("chores", context)) if job.running]


def _failed(context: ProjectContext) -> list[tuple[Chore, str]]:
    ended = (job for job in jobs.about(("chores", context)) if job.error and not job.cancel.is_set())
    return [(job.key, job.error) for job in ended if isinstance(job.key, Chore)]


def failures(context: ProjectContext) -> list[str]:
    return list(dict.fromkeys(f"{chore.activity} failed. {error}" for chore, error in _failed(context)))


def retry(context: ProjectContext) -> None:
    """Forgets the failures, so that each chore starts again when it is next needed."""
    for chore, _ in _failed(context):
        jobs.forget(chore)
