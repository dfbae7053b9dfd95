#!/usr/bin/env python3
"""Grades a generated class from a cold cache, and holds the grades against `check` and a resumed run."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import submissions as sub

TARGET_SECONDS = 300
CORES = 2


def write_class(folder: Path, size: int) -> None:
    """Of each 20, 9 are right, 8 wrong, 1 broken and 2 hostile. No two have the same text."""
    kinds = [[sub.RIGHT], list(sub.WRONG.values()), list(sub.BROKEN.values()), list(sub.HOSTILE.values())]
    pattern = [0, 1] * 8 + [0, 2, 3, 3]
    used: Counter[int] = Counter()
    folder.mkdir()
    for number in range(size):
        kind = pattern[number % len(pattern)]
        text = kinds[kind][used[kind] % len(kinds[kind])]
        used[kind] += 1
        (folder / f"student{number:03}.cu").write_text(f"{text}\nint student_{number} = {number};\n")


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(lab: str, root: Path, size: int, time_only: bool) -> bool:
    def command(out: str) -> list[str]:
        return [lab, "grade", "strided-add", str(root / "class"), "--out", str(root / out)]

    write_class(root / "class", size)
    start = time.monotonic()
    subprocess.run(command("whole"), check=True)
    seconds = time.monotonic() - start
    grades = sub.read_grades(root / "whole")
    print(f"{size} submissions: {seconds:.0f} s, {processor_seconds():.0f} s of processor time")
    print("Scores:", dict(Counter(row["score"] for row in grades.values())), flush=True)
    quick = seconds < TARGET_SECONDS * size / 300
    if time_only:
        return quick

    sub.kill_part_way(command("resumed"), root / "resumed", size // 2)
    subprocess.run(command("resumed"), check=True)
    same = (root / "whole/grades.csv").read_bytes() == (root / "resumed/grades.csv").read_bytes()
    print("Killed and resumed:", "identical" if same else "DIFFERENT", flush=True)

    def differs(name: str) -> bool:
        score = sub.score_from_check(lab, root / f"class/{name}.cu", root / f"{name}.json")
        return score != grades[name]["score"]

    with ThreadPoolExecutor(CORES) as pool:
        different = [name for name, bad in zip(grades, pool.map(differs, grades), strict=True) if bad]
    print("Grades that differ from check's:", different or "none")
    return quick and same and not different


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", help="the stridelab executable")
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--time-only", action="store_true", help="leave out the two comparisons")
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    with tempfile.TemporaryDirectory() as root:
        os.environ["STRIDELAB_CACHE"] = f"{root}/cache"
        return 0 if measure(options.lab, Path(root), options.size, options.time_only) else 1


if __name__ == "__main__":
    sys.exit(main())
