"""Feeds damaged samples of every input format to the readers: python -m benchmarks.fuzz [INPUTS [SEED]]"""

import sys
import time
import traceback
from collections import Counter
from random import Random

from atc_core.formats import EXPORTS
from tests.helpers.mutating import mutate, read_and_check, samples


def main(inputs: int = 100_000, seed: int = 0) -> None:
    files = samples()
    # A workbook goes through openpyxl, which is not ours and takes ten times as long.
    weights = [0.2 if name == "xlsx" else 1 for name in files]
    outcomes: dict[str, Counter[str]] = {name: Counter() for name in files}
    faults: dict[str, str] = {}
    slowest = 0.0
    for number in range(inputs):
        random = Random(f"{seed} {number}")
        [name] = random.choices(list(files), weights)
        damaged, started = mutate(files[name], random), time.process_time()
        try:
            reading = read_and_check(damaged, random.choice(list(EXPORTS.values())))
            outcomes[name]["read" if reading.documents else "refused"] += 1
        except Exception as error:
            outcomes[name]["FAULT"] += 1
            place = traceback.extract_tb(error.__traceback__)[-1]
            faults.setdefault(f"{place.filename}:{place.lineno}", f"input {number} ({name}): {error!r:.300}")
        slowest = max(slowest, time.process_time() - started)
    for name, counts in outcomes.items():
        print(f"{name:14}", *(f"{counts[outcome]:7,} {outcome}" for outcome in ("read", "refused", "FAULT")))
    print(f"slowest input: {slowest:.2f} s")
    for where, fault in faults.items():
        print(where, fault)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
