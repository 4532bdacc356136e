"""How fast PDFs are read, and how many of the components found in real ones stand among their references.

python -m benchmarks.pdfs FOLDER_OF_PDFS
"""

import re
import sys
import time
from pathlib import Path
from statistics import median

from atc_core import api
from atc_core.formats.files import InputFile
from atc_core.formats.pdf.pages import read_pages
from atc_core.formats.reading import read_files
from atc_core.pipeline import Predictor
from atc_core.pipeline.predicting import pool_of
from benchmarks.workspaces import ESSAYS
from tests.helpers.pdf import pdf_file, typeset

# The check goes by English headings, which the product does not need.
_REFERENCES = re.compile(r"^[\d. ]*(?:references|bibliography|works cited)\W*$", re.IGNORECASE | re.MULTILINE)
_APPENDIX = re.compile(r"^[\d. ]*(?:APPENDIX|Appendix|A\.? [A-Z]\w+ [^.]*$)", re.MULTILINE)


def seconds_to_read(file):
    started = time.perf_counter()
    documents = read_files([file], ESSAYS).documents
    return time.perf_counter() - started, documents


def main(folder):
    pages = typeset("\n".join(sample.text for sample in api.samples() * 5), columns=2, lines=52)
    for count in (20, 200):
        file = InputFile.of("long.pdf", pdf_file(pages[:count]))
        print(f"{len(pages[:count])} full pages: {median(seconds_to_read(file)[0] for _ in range(3)):.2f} s")
    predictor, per_page, found, misplaced = Predictor(pool_of(api.samples()), ESSAYS), [], 0, 0
    for path in sorted(folder.glob("*.pdf")):
        seconds, documents = seconds_to_read(file := InputFile.of(path.name, path.read_bytes()))
        for document in documents:
            per_page.append(seconds / len(read_pages(file)))
            spans = predictor.with_spans(document.document).spans
            if headings := list(_REFERENCES.finditer(document.text)):
                start = headings[-1].end()
                end = (
                    appendix.start() if (appendix := _APPENDIX.search(document.text, start)) else sys.maxsize
                )
                found, misplaced = found + len(spans), misplaced + sum(start <= s.start < end for s in spans)
    print(f"{len(per_page)} real files: {median(per_page):.3f} s a page, at most {max(per_page):.3f} s")
    print(f"{misplaced} of {found} components stand between a heading of references and any appendix")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
