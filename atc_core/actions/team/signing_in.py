"""Local accounts: making them, signing in, and knowing who a request is from."""

import ipaddress
import secrets
import threading
import time
import unicodedata
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from math import ceil
from urllib.parse import urlsplit

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from atc_core.actions import ProjectContext
from atc_core.actions.context import ALONE, GUEST
from atc_core.actions.team.settling import settle_every_project
from atc_core.support import AtcError, counted, one_line
from atc_core.workspace import Database, Workspace, accounts
from atc_core.workspace.accounts import Account, Person, Role
from atc_core.workspace.database import get_fact

MIN_PASSWORD_LENGTH = 10
_FREE_FAILURES = 3
_LONGEST_WAIT_SECONDS = 300
_FORWARDING = (
    "forwarded",
    "via",
    "x-forwarded",
    "x-real-ip",
    "x-client-ip",
    "true-client-ip",
    "cf-connecting-ip",
)

_hasher = PasswordHasher()
# Each hash takes 64 MB, and a class signs in at once.
_hashing = threading.Semaphore(2)


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    return False


def is_exposed(bound_to: str | None, headers: Mapping[str, str]) -> bool:
    """True unless the request can only have come from this machine's own browser."""
    names = {name.lower(): value for name, value in headers.items()}
    with suppress(ValueError):
        host = urlsplit(f"//{names.get('host', 'localhost')}").hostname
        local = _is_loopback(bound_to) and _is_loopback(host)
        return not local or any(name.startswith(_FORWARDING) for name in names)
    return True


def identify(workspace: Workspace, token: str, exposed: bool) -> Person | None:
    with workspace.reading() as db:
        if not accounts.any_account(db):
            return None if exposed else ALONE
        return accounts.signed_in_as(db, token) or (GUEST if get_fact(db, "guests") else None)


def has_accounts(workspace: Workspace) -> bool:
    with workspace.reading() as db:
        return accounts.any_account(db)


def _login(name: str) -> str:
    return one_line(unicodedata.normalize("NFKC", name).casefold().replace("\0", ""))


def _hash(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise AtcError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.")
    with _hashing:
        return _hasher.hash(unicodedata.normalize("NFKC", password))


@cache
def _nobodys_hash() -> str:
    return _hash(secrets.token_hex())


def new_password() -> str:
    """A random password with no look-alike characters, easy to read out and to type."""
    return "-".join(
        "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(4)) for _ in range(3)
    )


def _verified(workspace: Workspace, name: str, password: str) -> Person:
    """The person with this name and password. The attempt counts as failed until it has passed."""
    login = _login(name)
    with workspace.writing() as db:
        failures, next_allowed = accounts.failures_of(db, login)
        if (wait := next_allowed - time.time()) > 0:
            raise AtcError(f"Too many wrong passwords. Try again in {counted(ceil(wait), 'second')}.")
        beyond = min(failures + 1 - _FREE_FAILURES, 10)
        accounts.set_failures(
            db,
            login,
            failures + 1,
            time.time() + (min(2 * 2**beyond, _LONGEST_WAIT_SECONDS) if beyond >= 0 else 0),
        )
        account = next(iter(accounts.list_accounts(db, login)), None)
    # An unknown name takes as long as a known one.
    stored = (account and account.password_hash) or _nobodys_hash()
    with suppress(VerificationError), _hashing:
        if _hasher.verify(stored, unicodedata.normalize("NFKC", password)) and account:
            with workspace.writing() as db:
                accounts.set_failures(db, login, 0, 0)
            return account.person
    raise AtcError("That name and password do not match.")


def sign_in(workspace: Workspace, name: str, password: str) -> str:
    """Returns the token that the browser keeps."""
    person, token = _verified(workspace, name, password), secrets.token_urlsafe(32)
    with workspace.writing() as db:
        accounts.add_sign_in(db, person.id, token)
    return token


def sign_out(context: ProjectContext) -> None:
    with context.writing() as db:
        accounts.end_sign_in(db, context.person.token)


def change_password(context: ProjectContext, old: str, new: str) -> None:
    context.require("annotator")
    password_hash = _hash(new)
    _verified(context.workspace, context.person.name, old)
    with context.writing() as db:
        accounts.set_password(db, context.person.id, password_hash, keeping=context.person.token)


def create_account(workspace: Workspace, name: str, role: Role, password: str) -> Person:
    """Makes an account with no role check. The first is a manager, and owns the work so far."""
    return create_accounts(workspace, [(name, password)], role)[0]


def create_accounts(workspace: Workspace, wanted: Sequence[tuple[str, str]], role: Role) -> list[Person]:
    """Makes an account for each name and password, or none at all."""
    hashed, people = [(one_line(name), _hash(password)) for name, password in wanted], []
    with workspace.writing() as db:
        for name, password_hash in hashed:
            if not (_login(name) and len(name) <= 60 and name.isprintable()):
                raise AtcError("A name needs 1 to 60 printable characters.")
            if accounts.list_accounts(db, _login(name)):
                raise AtcError(f"There is an account named “{name}” already.")
            first = not accounts.any_account(db)
            people.append(
                Person(ALONE.id, name, "manager") if first else Person(uuid.uuid4().hex, name, role)
            )
            accounts.add_account(db, people[-1], _login(name), password_hash)
            if first:
                settle_every_project(db, workspace)
    return people


def reset_password(workspace: Workspace, name: str, password: str | None) -> None:
    """Sets the password and ends the account's sign-ins. A password of None closes the account."""
    password_hash = None if password is None else _hash(password)
    with workspace.writing() as db:
        account = _named(db, name)
        accounts.set_password(db, account.person.id, password_hash)
        accounts.set_failures(db, _login(name), 0, 0)
        if bool(account.password_hash) != bool(password_hash):
            settle_every_project(db, workspace)


def _named(db: Database, name: str) -> Account:
    if found := accounts.list_accounts(db, _login(name)):
        return found[0]
    raise AtcError(f"There is no account named “{name}”.")
