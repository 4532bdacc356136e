"""The errors that a user is meant to read."""

from collections.abc import Mapping
from importlib.util import find_spec


class AtcError(Exception):
    """Says what went wrong and what to do about it; shown as it is, with no traceback."""


def look_up[T](table: Mapping[str, T], name: str, noun: str) -> T:
    if name not in table:
        raise AtcError(f"There is no {noun} “{name}”. Use {', '.join(table)}.")
    return table[name]


def require_torch(what: str) -> None:
    if not find_spec("torch"):
        raise AtcError(f"{what} needs PyTorch, which is not installed. It has no build for Intel Macs.")


class Cancelled(Exception):
    """The user stopped the work."""


class NotAllowed(AtcError):
    """The person's role does not allow this."""


class SignedOut(NotAllowed):
    """Nobody is signed in, or no longer. The same work may succeed after signing in."""


class UnknownProject(AtcError):
    """The project that was asked for does not exist, or no longer."""
