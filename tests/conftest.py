import os
import sys

import pytest
from argon2 import PasswordHasher
from hypothesis import settings

from atc_core.actions.projects import choose_links, open_project
from atc_core.cli import main
from atc_core.documents.scheme import load_scheme
from tests.helpers.postgres import Postgres, find_programs

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's workspace or keys."""
    monkeypatch.setenv("ATC_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("ATC_DATABASE_URL", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    if not (find_programs() or os.environ.get("CI")):
        pytest.skip("PostgreSQL is not installed.")
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request, home, monkeypatch):
    """Ask for it before `context`, and the test runs on both."""
    if request.param == "postgresql":
        monkeypatch.setenv("ATC_DATABASE_URL", request.getfixturevalue("postgres").new_database())


@pytest.fixture(scope="session")
def scheme():
    return load_scheme("essays")


@pytest.fixture
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(
        "atc_core.actions.team.signing_in._hasher", PasswordHasher(time_cost=1, memory_cost=64)
    )


@pytest.fixture
def context(home):
    return open_project(home)


@pytest.fixture
def links_off(context):
    """Ask for it before `page`."""
    choose_links(context, False)


@pytest.fixture
def atc(monkeypatch, capsys):
    """Runs the command line in this process, and returns its exit status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["atc", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        output, errors = capsys.readouterr()
        code = stopped.value.code
        return (1, output, errors + code) if isinstance(code, str) else (code, output, errors)

    return run
