"""The interface of every model. The defaults suit a quick one that learns from demonstrations."""

import threading
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from atc_core.documents import Ballot, Document, Keys, LabelScheme, RunSettings, Usage, Vote
from atc_core.models.links.members import ballots_of, link_committee
from atc_core.models.links.scores import LinkBallots
from atc_core.models.spans.finder import SpanFinder, fitted_finder
from atc_core.selection import Pool, Round
from atc_core.selection.rounds import Neighbour, draw_rounds, find_neighbours
from atc_core.selection.selectors import Query, embeds_remotely
from atc_core.support import counted

_ONE_ROUND = "One vote only: every round would get the same examples, so this model would only repeat itself."


@dataclass(frozen=True)
class Task:
    """A document with all its rounds. `pool` never holds the document or a copy of it."""

    document: Document
    pool: Pool
    rounds: tuple[Round, ...]
    neighbours: tuple[Neighbour, ...] = ()
    # Why there are fewer rounds than the settings ask for.
    remark: str = ""
    # Who takes a turn at a model that needs the whole machine.
    owner: str = ""


class Model(ABC):
    """A model. Making one is instant: it loads, fits and connects only when it has to vote."""

    # What the pages say: under its votes, about the sidebar's settings, and above the prompt.
    votes_note = "Each round learns from that round’s examples alone."
    settings_note = ""
    prompt_note = "This model learns from these examples. It reads no prompt: that is what an LLM would get."
    # How many of the next documents get their votes before they are opened.
    documents_ahead = 1

    def __init__(self, scheme: LabelScheme, settings: RunSettings, keys: Keys | None = None) -> None:
        self.scheme = scheme
        self.settings = settings
        self.keys = keys or {}

    @abstractmethod
    def vote(self, task: Task, cancel: threading.Event) -> Iterator[Ballot]:
        """Yields one ballot a round, as each finishes, and stops soon after `cancel` is set.

        A round that fails abstains with its reason. `AtcError` means that no round could run at all.
        """

    def plan(self, document: Document, pool: Pool) -> Task:
        return self.draw(document, pool)

    def draw(self, document: Document, pool: Pool) -> Task:
        """Selects the neighbours, and draws each round's demonstrations from them."""
        neighbours = find_neighbours(Query(document, self.scheme, self.settings, self.keys), pool)
        rounds, remark = draw_rounds(document, neighbours, self.settings), ""
        if self.is_deterministic() and len({round_.ranks for round_ in rounds}) == 1 < len(rounds):
            rounds = rounds[:1]
            remark = _ONE_ROUND
        return Task(document, pool.without(document), tuple(rounds), tuple(neighbours), remark)

    def span_finder(self, plain: Document, pool: Pool, cancel: threading.Event) -> SpanFinder | None:
        """What finds that text's spans. The default is `builtin`'s, if the pool has anything to teach it."""
        return fitted_finder(pool.training_set_for(plain), self.scheme, cancel)

    def score_links(self, task: Task, pool: Pool, cancel: threading.Event) -> LinkBallots:
        """The scores of the document's links, given the whole pool. The default is `builtin`'s."""
        training_set = pool.training_set_for(task.document)
        members = link_committee(training_set, self.scheme, self.settings.seed, RunSettings().n, cancel)
        return ballots_of(members, task.document, joint=False)

    def prepare_links(self, pool: Pool) -> None:
        """Does ahead of time whatever slow work `score_links` would do."""
        link_committee(pool, self.scheme, self.settings.seed, RunSettings().n, threading.Event())

    def finds_spans(self) -> bool:
        """Whether it has learned spans for good, and needs no pool for them."""
        return False

    def has_own_links(self) -> bool:
        """Whether it has learned links for good, and needs no pool for them."""
        return False

    def check(self) -> None:  # noqa: B027
        """Raises AtcError if it cannot be used with this scheme."""

    def prepare(self, pool: Pool) -> None:  # noqa: B027
        """Does ahead of time whatever slow work the first vote on this pool would do."""

    def settings_read(self) -> dict[str, object]:
        """The settings that affect its votes."""
        return self.settings.model_dump(
            include={"model", "n", "seed", "selector", "embedder", "embedder_server", "k"}
        )

    def sources(self) -> dict[str, str]:
        """The files that affect its votes, each with its content or checksum."""
        return {}

    def has_seen(self, document: Document) -> bool:
        """Whether it has learned the document's labels for good."""
        return False

    def download_name(self) -> str:
        """Its name for `clients.hub`, if it needs files from there."""
        return ""

    def estimate(self, documents: Sequence[Document], pool: Pool) -> Usage:
        """The requests and tokens that voting on these documents would take."""
        return Usage()

    def lacks_replies(self, ballots: Sequence[Ballot]) -> bool:
        """Whether a round abstained because no reply came, and not because of what was replied."""
        return False

    def describe_progress(self, done: int | None, rounds: int) -> str:
        """What the editor says while it votes. `done` is None until the rounds are planned."""
        if done is None:
            return "Choosing examples. The first time, this may download a small embedding model."
        return f"The model is voting: {done} of {counted(rounds, 'round')} done."

    def uses_pool(self) -> bool:
        return True

    def uses_demonstrations(self) -> bool:
        return True

    def reads_prompts(self) -> bool:
        return False

    def is_deterministic(self) -> bool:
        return True

    def is_remote(self) -> bool:
        return False

    def runs_unattended(self) -> bool:
        return True

    def sends_text(self) -> bool:
        """Whether voting sends text to a server. That may cost money, so it always takes a click."""
        return self.is_remote() or (self.uses_demonstrations() and embeds_remotely(self.settings))

    def is_quick(self) -> bool:
        """Whether its votes cost so little that they are made again whenever the pool changes."""
        return not self.sends_text()


def by_kin(vote: Vote, scheme: LabelScheme) -> Vote:
    """Picks the label again, adding up the shares of labels that are scored as one."""
    shares = vote.probabilities or {}
    kin: dict[str, float] = defaultdict(float)
    for label, share in shares.items():
        kin[scheme.fold(label)] += share
    return Vote(max(shares, key=lambda label: (kin[scheme.fold(label)], shares[label])), shares)
