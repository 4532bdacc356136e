"""A project's pool: what the user added to it, the finished documents, and at first the samples."""

import threading
from dataclasses import dataclass, replace
from functools import lru_cache

from atc_core.actions import ProjectContext
from atc_core.documents import Example
from atc_core.pipeline.samples import sample_examples
from atc_core.selection import Pool
from atc_core.workspace import ADJUDICATED, Database, PoolVersion, listing, projects

ENOUGH_OF_ONES_OWN = 50


@dataclass(frozen=True)
class PoolSnapshot:
    version: PoolVersion
    pool: Pool
    # By document and revision, so that the next snapshot reads only what has changed.
    own: dict[tuple[int, int], Example | None]


@dataclass(frozen=True)
class PoolSize:
    own: int
    samples: int

    @property
    def total(self) -> int:
        return self.own + self.samples

    def __str__(self) -> str:
        parts = {"samples": self.samples, "of your own": self.own}
        return " + ".join(f"{count} {name}" for name, count in parts.items() if count) or "empty"


_latest: dict[ProjectContext, PoolSnapshot] = {}
_building = threading.Lock()


def _samples(db: Database, context: ProjectContext, own: int) -> list[Example]:
    choice = projects.get_use_samples(db, context.scope)
    return sample_examples(context.scheme) if (own < ENOUGH_OF_ONES_OWN if choice is None else choice) else []


def pool_size(context: ProjectContext) -> PoolSize:
    version = context.read(projects.pool_version)
    return _size_at(context, version)


@lru_cache(maxsize=256)
def _size_at(context: ProjectContext, version: PoolVersion) -> PoolSize:
    with context.reading() as db:
        own = listing.totals(db, context.scope, "pool").documents
        return PoolSize(own, len(_samples(db, context, own)))


def use_samples(context: ProjectContext, choice: bool) -> None:
    with context.writing("manager") as db:
        projects.set_use_samples(db, context.scope, choice)


def current_pool(context: ProjectContext) -> PoolSnapshot:
    with _building, context.reading() as db:
        version = projects.pool_version(db, context.scope)
        latest = _latest.get(context)
        if latest and latest.version == version:
            return latest
        known = latest.own if latest else {}
        adjudicated = replace(context, annotator=ADJUDICATED)
        settled = {entry.id for entry in listing.entries(db, adjudicated.scope, "all") if entry.finished}
        wanted = [(entry.id, entry.revision) for entry in listing.entries(db, context.scope, "pool")]
        # The adjudicated version has no one revision: it changes with each annotator's.
        loaded = adjudicated.load(db, [id_ for id_, _ in wanted if id_ in settled])
        loaded += context.load(db, [key[0] for key in wanted if key not in known and key[0] not in settled])
        fresh = {opened.id: opened.draft.as_decided().as_example() for opened in loaded}
        own = {
            (id_, -1 if id_ in settled else revision): fresh[id_] if id_ in fresh else known[id_, revision]
            for id_, revision in wanted
        }
        examples = [*filter(None, own.values()), *_samples(db, context, len(own))]
        _latest[context] = PoolSnapshot(version, Pool(examples), own)
        return _latest[context]
