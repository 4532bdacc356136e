import json
import os
import re
import subprocess
import sys

import pytest

from atc_core import api
from atc_core.support.paths import APP_FOLDER
from tests.helpers.making import BENCH_LINKS, BENCHES, POOL, PRACTICE, brat_pair, write_pair, zipped

QUICK = ["--model", "few-shot", "--selector", "random"]


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_a_zip_as_a_mac_makes_it_comes_back_byte_for_byte(atc, tmp_path):
    files = {path.name: path.read_bytes() for path in PRACTICE.iterdir()}
    entries = {f"project/{name}": content for name, content in files.items()}
    entries |= {f"__MACOSX/project/._{name}": b"\0\5\26\7\xff" for name in files} | {
        "project/tools.conf": b""
    }
    (tmp_path / "in.zip").write_bytes(zipped(entries))
    assert atc("convert", tmp_path / "in.zip", "--format", "brat", "--out", tmp_path / "out")[0] == 0
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == files


def test_a_broken_file_is_named_and_the_others_are_written(atc, tmp_path):
    write_pair(tmp_path / "in", "good")
    write_pair(tmp_path / "in", "bad", links="T9\tClaim 0 7\tBranches\n")
    status, output, errors = atc("convert", tmp_path / "in", "--format", "jsonl", "--out", tmp_path)
    assert (status, output) == (1, "")
    assert "bad.ann, line 5 (T9)" in errors
    assert [record["name"] for record in records(tmp_path / "annotations.jsonl")] == ["good"]


def test_predict_writes_the_models_labels_whatever_the_input_has(atc, tmp_path):
    write_pair(tmp_path / "in", "a", links=BENCH_LINKS)
    write_pair(tmp_path / "in", "b", re.sub(r"\[\w+\|", "[Premise|", BENCHES))
    assert atc("predict", tmp_path / "in", "--format", "jsonl", "--out", tmp_path / "out.jsonl")[0] == 0
    first, second = (record["components"] for record in records(tmp_path / "out.jsonl"))
    assert first == second
    assert [c["label"] for c in first] == ["MajorClaim", "Claim", "Premise", "MajorClaim"]
    assert all(
        sum(c["votes"].values()) == 5 and 0 < c["confidence"] < 1 and c["source"] == "suggested"
        for c in first
    )
    assert [brat_pair()[0][slice(*c["fragments"][0])] for c in first] == [c["text"] for c in first]


@pytest.mark.parametrize("options", [[], QUICK])
def test_another_process_gives_the_same_result(tmp_path, options):
    outputs = []
    for number in "12":
        environment = os.environ | {"PYTHONHASHSEED": number, "ATC_HOME": str(tmp_path / number)}
        arguments = [
            "predict",
            PRACTICE,
            "--format",
            "jsonl",
            "--out",
            tmp_path / f"{number}.jsonl",
            *options,
        ]
        subprocess.run(
            [sys.executable, "-c", "from atc_core.cli import main; main()", *arguments],
            env=environment,
            check=True,
        )
        outputs.append(records(tmp_path / f"{number}.jsonl"))
    assert outputs[0] == outputs[1] != []


def test_evaluate_scores_against_the_inputs_labels(atc):
    status, output, _ = atc("evaluate", PRACTICE, "--pool", POOL, "--json")
    assert status == 0
    assert 0.7 < json.loads(output)["macro_f1"] <= 1
    assert "macro-F1" in atc("evaluate", PRACTICE, *QUICK)[1]


def test_with_no_vote_there_is_no_label_and_the_exit_status_says_so(atc, tmp_path):
    status, _, errors = atc(
        "predict", PRACTICE, *QUICK, "-k", "0", "--format", "brat", "--out", tmp_path / "out"
    )
    assert status == 1
    assert "late-libraries: no usable vote" in errors
    assert not (tmp_path / "out").exists()


def test_an_export_replaces_no_file_unless_asked_to(atc, tmp_path):
    _, standoff = write_pair(tmp_path, marked=re.sub(r"\[\w+\|", "[Premise|", BENCHES))
    before = standoff.read_bytes()
    command = ["predict", standoff, *QUICK, "--format", "brat", "--out", tmp_path]
    status, _, errors = atc(*command)
    assert (status, standoff.read_bytes()) == (1, before)
    assert "--overwrite" in errors
    assert atc(*command, "--overwrite")[0] == 0
    assert b"MajorClaim" in standoff.read_bytes()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--model", "gpt"], "no model “gpt”"),
        (["--model", "openai:"], "no model"),
        (["--selector", "nearest"], "no selector"),
        (["--scheme", "poems"], "no scheme"),
        (["-n", "0"], "n: "),
        (["--prompt", "long"], "prompt: "),
        (["--pool", "nowhere"], "nowhere does not exist"),
    ],
)
def test_a_wrong_option_gets_a_message(atc, options, named):
    status, _, errors = atc("evaluate", PRACTICE, *options)
    assert status == 1
    assert named in errors


def test_a_wrong_training_option_is_an_error_for_the_user_in_python_too(atc, tmp_path):
    assert "epochs:" in atc("train", "--pool", POOL, "--out", tmp_path / "m", "--epochs", 0)[2]
    with pytest.raises(api.AtcError, match="epochs:"):
        api.train(api.samples(), tmp_path / "m", epochs=0)


def test_output_is_utf_8_whatever_the_system_s_code_page():
    command = [sys.executable, "-m", "atc_core", "agreement", PRACTICE, PRACTICE]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "Cohen’s κ" in subprocess.check_output(command, cwd=APP_FOLDER, env=environment).decode()
