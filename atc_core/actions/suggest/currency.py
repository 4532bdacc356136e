"""Whether stored votes are current. The editor, batches, the queue's order and exports all ask here."""

from typing import Literal

from atc_core.workspace import PoolVersion

# outgrown: documents have been finished since. partial: some components have no votes.
# outdated: the user has changed the pool, so the votes are shown only with a notice, and never exported.
Currency = Literal["current", "outgrown", "partial", "outdated"]


def currency(
    made_with: PoolVersion, now: PoolVersion, complete: bool = True, uses_pool: bool = True
) -> Currency:
    if uses_pool and made_with.edition != now.edition:
        return "outdated"
    if not complete:
        return "partial"
    return "outgrown" if uses_pool and made_with.growth < now.growth else "current"


def will_do(state: Currency, lasting: bool) -> bool:
    """Whether such votes need no renewal. With `lasting`, the pool's growth is ignored."""
    return state == "current" or (state == "outgrown" and lasting)
