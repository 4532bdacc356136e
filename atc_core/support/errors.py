"""The errors that a user is meant to read."""


class AtcError(Exception):
    """Says what went wrong and what to do about it; shown as it is, with no traceback."""


class Cancelled(Exception):
    """The user stopped the work."""


class NotAllowed(AtcError):
    """The person's role does not allow this."""


class SignedOut(NotAllowed):
    """Nobody is signed in, or no longer. The same work may succeed after signing in."""


class UnknownProject(AtcError):
    """The project that was asked for does not exist, or no longer."""
