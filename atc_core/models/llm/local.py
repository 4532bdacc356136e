"""What `gguf:` and `hf:` share: the rounds, from the reply cache or else from the worker's decoder."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from atc_core.clients.hub import local_path
from atc_core.documents import Ballot, digest
from atc_core.models.base import Task
from atc_core.models.llm.decoder import Decoder, Engine
from atc_core.models.llm.prompted import PromptedModel, ReplyCache, assemble_ballot
from atc_core.models.llm.worker import Source, worker_for
from atc_core.models.turns import LOCAL_MODELS
from atc_core.support import AtcError, Cancelled

# Raise this with any change to what the decoder feeds or reads, or old replies will be served.
VERSION = 1


class LocalModel(PromptedModel):
    @abstractmethod
    def engine(self) -> Callable[[Path], Engine]:
        """The engine's class, which only the worker instantiates."""

    def download_name(self) -> str:
        return self.settings.model

    def source(self, cancel: threading.Event) -> Source:
        engine = self.engine()
        path = local_path(self.settings.model, cancel)
        return Source(engine, path, _version(path))

    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        # One turn for the whole document: another's prompts in between would push out the shared start.
        with suppress(Cancelled), LOCAL_MODELS.turn(task.owner, cancel):
            yield from self._ballots(task, cancel)

    def _ballots(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        source, labels = self.source(cancel), self.scheme.names
        cache = ReplyCache(VERSION, str(source.path), source.version, labels)
        rounds = [(round_, self.prompts_for(task, round_)) for round_ in task.rounds]
        firsts = [prompts[0] for _, prompts in rounds]
        unanswered = []
        # In sorted order, each prompt follows the one that shares its longest start.
        for round_, prompts in sorted(rounds, key=lambda pair: pair[1][0].text):
            answers = [found for prompt in prompts if (found := cache.get(prompt, round_.number))]
            if len(answers) == len(prompts):
                yield assemble_ballot(round_, answers)
            else:
                unanswered.append((round_, prompts))
        if not unanswered or cancel.is_set():
            return
        worker = worker_for(source)
        worker.call(cancel, Decoder.make_room, [prompts[-1] for _, prompts in unanswered], labels)
        for round_, prompts in unanswered:
            answers = []
            for prompt in prompts:
                if cancel.is_set():
                    return
                if not (answer := cache.get(prompt, round_.number)):
                    answer = worker.call(cancel, Decoder.answer, prompt, labels, firsts)
                    cache.put(prompt, round_.number, answer)
                answers.append(answer)
            yield assemble_ballot(round_, answers)


def _version(path: Path) -> str:
    """A hash of the files' sizes and times. Hashing gigabytes would take longer than a cached run."""
    try:
        files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
        return digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    except OSError as error:
        raise AtcError(f"Cannot read {path}: {error.strerror}. Check that you may open it.") from error
