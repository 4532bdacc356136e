import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atc_core.documents.scheme import load_scheme
from atc_core.prompting.replies import read_reply, reply_schema

SCHEME = load_scheme("essays")
GOOD = '{"AC1": "MajorClaim", "AC2": "Premise"}'
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def labels(reply, asks=(0, 1)):
    return [vote.label for vote in read_reply(reply, asks, SCHEME)]


def test_schema_allows_the_asked_components_and_nothing_else():
    assert reply_schema([2], SCHEME) == {
        "type": "object",
        "properties": {"AC3": {"type": "string", "enum": ["MajorClaim", "Claim", "Premise"]}},
        "required": ["AC3"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"Sure {{here}}:\n```json\n{GOOD}\n```\nAC1: this states the position.",
        f'<think>{{"AC1": "Claim"}}</think>{GOOD}',
        f"AC1: Claim, perhaps\n</think>\n{GOOD}",
        f'{{"labels": {GOOD}}}',
        '{"ac2": "evidence", "AC1": "major_claim"}',
        "{“AC1”: “MajorClaim”, “AC2”: “Premise”,}",
        "1. **AC1:** Major Claim\r\n2. **AC2** - premise.",
        "| AC | Class |\n|---|---|\n| AC1 | MajorClaim |\n| AC2 | Premise |",
    ],
)
def test_reads_what_people_paste(reply):
    assert labels(reply) == ["MajorClaim", "Premise"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "no answer"),
        (f"<think>{GOOD}", "no answer"),
        ("Claim", "no labels"),
        ('["Claim", "Premise"]', "no labels"),
        ('{"AC1": "Claim"}', "AC2 is missing"),
        ("AC1: Claim\nAC2: Claim\nAC3: Claim", "AC3"),
        ('{"AC1": "Claim", "AC2": "Rebuttal"}', "Rebuttal"),
        ('{"AC1": "Claim", "AC2": ["Claim"]}', "none of"),
        ("AC1: Claim or Premise\nAC2: Claim", "none of"),
        ("AC1: not a Claim\nAC2: Claim", "none of"),
        ('{"AC1": "Claim", "AC1": "Premise", "AC2": "Claim"}', "both"),
        (f"{GOOD}\nOn second thoughts:\nAC2: Claim", "both"),
    ],
)
def test_abstains_rather_than_guess(reply, reason):
    votes = read_reply(reply, (0, 1), SCHEME)
    assert [(vote.label, reason in vote.reason) for vote in votes] == [(None, True)] * 2


def test_one_component_may_get_a_bare_label():
    assert labels("**Claim**.", asks=(4,)) == labels('{"AC5": "Claim"}', asks=(4,)) == ["Claim"]


@quick
@given(st.lists(st.sampled_from(SCHEME.names), min_size=1, max_size=15), st.text('ab {}"`:\n'), st.booleans())
def test_prose_changes_no_label(truth, prose, as_json):
    named = {f"AC{number}": label for number, label in enumerate(truth, 1)}
    answer = json.dumps(named, indent=1) if as_json else "\n".join(map(": ".join, named.items()))
    assert labels(f"{prose}\n{answer}\n{prose}", range(len(truth))) == truth


@quick
@given(st.lists(st.sampled_from([*'{}[]":,\n\ud800', "AC1", "AC2", "Claim", "<think>", "</think>", GOOD])))
def test_any_reply_gives_all_labels_or_all_reasons(pieces):
    reply = "".join(pieces)
    votes = read_reply(reply, (0, 1), SCHEME)
    assert len(votes) == 2
    assert all(v.label and v.label in reply for v in votes) or all(v.reason.encode() for v in votes)
