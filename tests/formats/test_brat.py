import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atc_core.formats.brat.reading import read_brat
from atc_core.formats.brat.writing import write, write_standoff
from atc_core.formats.reading import read_paths
from atc_core.support.errors import AtcError
from tests.helpers.making import BENCH_LINKS, ESSAYS, annotated, brat_pair

CASES = sorted((Path(__file__).parents[1] / "fixtures" / "brat-cases").iterdir())


def relabelled(document, label):
    return replace(document, components=tuple(replace(c, label=label) for c in document.components))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_brat_as_it_is_found(case):
    expected = json.loads((case / "expected.json").read_bytes())
    reading = read_paths([case], ESSAYS)
    if expected["outcome"] == "refuse":
        assert not reading.documents
        assert all(name in reading.refusals[0] for name in expected["message_names"])
        return
    [document] = reading.documents
    found = [
        {"id": c.id, "label": c.label, "text": c.span.text_in(document.text)} for c in document.components
    ]
    assert found == expected["components"]
    assert write([document], ESSAYS) == {name: (case / name).read_bytes() for name in ("doc.txt", "doc.ann")}
    edited = relabelled(document, "Claim")
    assert (
        read_brat("doc", document.text, write_standoff(edited, ESSAYS), ESSAYS).components
        == edited.components
    )


def test_a_new_label_changes_nothing_else():
    text, standoff = brat_pair(links=BENCH_LINKS)
    standoff = "\ufeff" + standoff.replace("\n", "\t\r\n")
    document = read_brat("doc", text, standoff, ESSAYS)
    assert write_standoff(relabelled(document, "Premise"), ESSAYS) == standoff.replace(
        "MajorClaim", "Premise"
    ).replace("Claim", "Premise")


def test_a_corpus_keeps_its_own_word_for_a_label():
    document = annotated("[Claim|It works], as [Evidence|pain fell].")
    assert write_standoff(relabelled(document, "Premise"), ESSAYS).count("Evidence") == 2


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("T9\tClaim 0 7\tBranches", ["line 5 (T9)", "“Branches”", "“Benches”"]),
        ("T9\tClaim 900 907\tBenches", ["line 5 (T9)", "ends at"]),
        ("T9\tClaim 7 0\tBenches", ["line 5 (T9)", "after its end"]),
        ("T9\tClaim nought seven\tBenches", ["line 5 (T9)", "a start, an end"]),
        ("R1\tsupports Arg1:T3 Arg2:T77", ["line 5 (R1)", "T77"]),
        ("a stray remark", ["line 5", "not a brat annotation"]),
    ],
)
def test_a_broken_line_is_refused_by_name_line_and_cause(line, named):
    with pytest.raises(AtcError) as refusal:
        annotated(links=line)
    assert all(part in str(refusal.value) for part in ["benches.ann", *named])


def test_fields_pasted_from_a_web_page_may_have_no_break_spaces():
    text, standoff = brat_pair()
    assert read_brat("doc", text, standoff.replace(" ", "\xa0"), ESSAYS).components == annotated().components


WORDS = st.text(st.characters(exclude_categories=["Cs", "Cc", "Z", "Cf"]), min_size=1, max_size=8)


@given(
    lines=st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=5),
    codec=st.sampled_from([("utf-32-le", 4), ("utf-16-le", 2), ("utf-8", 1)]),
    counted_end=st.sampled_from(["\n", "\r\n"]),
    saved_end=st.sampled_from(["\n", "\r\n"]),
    mark=st.sampled_from(["", "\ufeff"]),
)
def test_any_way_of_counting_finds_the_quoted_text(lines, codec, counted_end, saved_end, mark):
    def length(text):
        return len(text.encode(codec[0])) // codec[1]

    counted, standoff, quotes = "", "", []
    for number, (before, words) in enumerate(lines, 1):
        quotes.append(f"<{number}{words}>")
        start = length(counted + before)
        standoff += f"T{number}\tClaim {start} {start + length(quotes[-1])}\t{quotes[-1]}\n"
        counted += before + quotes[-1] + counted_end
    text = mark + counted.replace(counted_end, saved_end)
    document = read_brat("doc", text, standoff, ESSAYS)
    assert [component.span.text_in(text) for component in document.components] == quotes
    assert write_standoff(document, ESSAYS) == standoff
