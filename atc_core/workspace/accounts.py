"""Accounts, sign-ins and failed attempts. Passwords and tokens are stored only as hashes."""

import time
from dataclasses import dataclass, field
from typing import Literal

import sqlalchemy as sa

from atc_core.documents import digest
from atc_core.workspace.rows import Database, find_row, upsert
from atc_core.workspace.tables import accounts, attempts, sign_ins

Role = Literal["guest", "annotator", "manager"]

_SIGN_IN_SECONDS = 30 * 24 * 3600
_FAILURES_REMEMBERED_SECONDS = 24 * 3600
_PERSON = accounts.c.id, accounts.c.name, accounts.c.role
_SIGNED_IN = (
    sa.select(*_PERSON)
    .join_from(sign_ins, accounts)
    .where(sign_ins.c.token_hash == sa.bindparam("hash"), sign_ins.c.expires > sa.bindparam("now"))
)


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    role: Role
    token: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class Account:
    person: Person
    password_hash: str | None = field(repr=False)


def any_account(db: Database) -> bool:
    return find_row(db, accounts) is not None


def list_accounts(db: Database, login: str | None = None) -> list[Account]:
    query = sa.select(*_PERSON, accounts.c.password_hash).order_by(accounts.c.login)
    rows = db.execute(query if login is None else query.where(accounts.c.login == login))
    return [Account(Person(row.id, row.name, row.role), row.password_hash) for row in rows]


def open_account_ids(db: Database) -> set[str]:
    return {account.person.id for account in list_accounts(db) if account.password_hash}


def add_account(db: Database, person: Person, login: str, password_hash: str) -> None:
    values = {"id": person.id, "name": person.name, "role": person.role}
    db.execute(accounts.insert().values(values | {"login": login, "password_hash": password_hash}))


def set_password(db: Database, account_id: str, password_hash: str | None, keeping: str = "") -> None:
    """Ends the account's sign-ins, but for the one with the token `keeping`."""
    db.execute(accounts.update().filter_by(id=account_id).values(password_hash=password_hash))
    db.execute(
        sign_ins.delete().filter_by(account_id=account_id).where(sign_ins.c.token_hash != digest(keeping))
    )


def add_sign_in(db: Database, account_id: str, token: str) -> None:
    db.execute(sign_ins.delete().where(sign_ins.c.expires < time.time()))
    expires = time.time() + _SIGN_IN_SECONDS
    db.execute(sign_ins.insert().values(token_hash=digest(token), account_id=account_id, expires=expires))


def end_sign_in(db: Database, token: str) -> None:
    db.execute(sign_ins.delete().filter_by(token_hash=digest(token)))


def signed_in_as(db: Database, token: str) -> Person | None:
    row = db.execute(_SIGNED_IN, {"hash": digest(token), "now": time.time()}).first()
    return Person(row.id, row.name, row.role, token) if row else None


def failures_of(db: Database, login: str) -> tuple[int, float]:
    """The failed sign-ins in a row, and the time from which the next attempt is allowed."""
    db.execute(attempts.delete().where(attempts.c.next_allowed < time.time() - _FAILURES_REMEMBERED_SECONDS))
    row = find_row(db, attempts, login_hash=digest(login))
    return (row.failures, row.next_allowed) if row else (0, 0)


def set_failures(db: Database, login: str, failures: int, next_allowed: float) -> None:
    upsert(db, attempts, {"login_hash": digest(login)}, {"failures": failures, "next_allowed": next_allowed})
