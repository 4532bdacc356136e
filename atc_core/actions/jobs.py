"""Background work with progress and cancel."""

import logging
import threading
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import Any

from atc_core.support import AtcError, Cancelled

_REMEMBERED = 200


@dataclass(frozen=True)
class JobProgress:
    """How many of a job's items are done."""

    done: int
    total: int


class Job:
    """Work in a thread. `value` is what it has reported so far, and then what it returned.

    `about` names the things whose deletion ends it. `basis` names what it worked from: a job that failed is
    worth trying again unasked only on another basis.
    """

    def __init__(self, key: Hashable, about: Collection[Hashable] = (), basis: object = None) -> None:
        self.key = key
        self.about = frozenset(about)
        self.basis = basis
        self.value: Any = None
        self.error = ""
        self.stop_reason = "Stopped."
        self.cancel = threading.Event()
        self.done = threading.Event()

    @property
    def running(self) -> bool:
        return not self.done.is_set()

    def failed_on(self, basis: object) -> bool:
        return bool(self.error) and self.basis == basis

    def report(self, value: object) -> None:
        self.value = value


_jobs: dict[Hashable, Job] = {}
_registry = threading.Lock()


def find(key: Hashable) -> Job | None:
    return _jobs.get(key)


def about(*subjects: Hashable) -> list[Job]:
    """The jobs that are about any of these."""
    wanted = frozenset(subjects)
    with _registry:
        return [job for job in _jobs.values() if not job.about.isdisjoint(wanted)]


def end(subjects: Collection[Hashable], reason: str) -> None:
    """Stops the jobs about things that were deleted."""
    for job in about(*subjects):
        job.stop_reason = f"Stopped, since {reason}."
        job.cancel.set()


def forget(key: Hashable) -> None:
    """Stops the job if it still runs, and lets the next `start` begin anew."""
    with _registry:
        if job := _jobs.pop(key, None):
            job.cancel.set()


def start(
    key: Hashable,
    work: Callable[[Job], object],
    again: bool = False,
    about: Collection[Hashable] = (),
    basis: object = None,
) -> Job:
    """Starts a job, or returns the one that `key` has. An ended one reruns only with `again`."""
    with _registry:
        job = _jobs.get(key)
        if job and not (again and (not job.running or job.cancel.is_set())):
            return job
        for old in [old for old, ended in _jobs.items() if not ended.running][:-_REMEMBERED]:
            del _jobs[old]
        # Last in the order, so that it is the last to be forgotten.
        _jobs.pop(key, None)
        _jobs[key] = job = Job(key, about, basis)
    # A daemon, so that closing the app does not wait for a model.
    threading.Thread(target=_run, args=(job, work), daemon=True).start()
    return job


def _run(job: Job, work: Callable[[Job], object]) -> None:
    try:
        job.value = work(job)
    except Cancelled:
        job.error = job.stop_reason
    except AtcError as error:
        job.error = str(error)
    except Exception as error:
        logging.getLogger(__name__).exception("A background job failed")
        job.error = f"Something went wrong ({type(error).__name__}). Your decisions are saved."
    finally:
        job.done.set()
