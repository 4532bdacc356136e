"""The examples in CONTRIBUTING.md work as they are written."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.helpers.making import PRACTICE

ROOT = Path(__file__).parents[1]
IMPORTS = {
    "SELECTORS": "from atc_core.selection.by_size import by_size\n",
    "FORMATS": "from atc_core.formats import label_list\n",
}
PAGE = """
from streamlit.testing.v1 import AppTest
app = AppTest.from_file("app.py", default_timeout=60).switch_page("pages/statistics.py").run()
print(app.title[0].value, app.metric[0].value)
"""


def test_each_part_is_one_file_and_one_line(tmp_path):
    for folder in ("atc_core", "assets", "pages", ".streamlit"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "app.py", tmp_path)
    blocks = re.findall(
        r"```python\n# (?:in (\w+), )?(\S+\.py).*?\n(.*?)```",
        (ROOT / "CONTRIBUTING.md").read_text("utf-8"),
        re.DOTALL,
    )
    assert len(blocks) == 8
    for table, name, code in blocks:
        if table:
            before, opening, after = re.split(
                rf"(?m)(^{table}\b.*\{{\n)", (tmp_path / name).read_text("utf-8")
            )
            code = before + IMPORTS.get(table, "") + opening + code + after
        (tmp_path / name).write_text(code, "utf-8")

    def run(*arguments):
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, check=True, capture_output=True, text=True
        ).stdout

    options = [PRACTICE, "--model", "commonest", "--selector", "size"]
    run("-m", "atc_core", "predict", *options, "--format", "labels", "--out", "out.labels")
    assert set((tmp_path / "out.labels").read_text().split()) == {"Premise"}
    assert (
        json.loads(run("-m", "atc_core", "evaluate", *options, "--json"))["labels"]["Premise"]["recall"] == 1
    )
    assert run("-c", PAGE.replace('"app.py"', repr(str(tmp_path / "app.py")))) == "Statistics 4\n"
