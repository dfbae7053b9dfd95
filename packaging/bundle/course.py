"""Puts another course, or one without its solutions, in the place of the lab's own."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bundle.commands import run, say


@dataclass(frozen=True)
class Choice:
    folder: Path | None  # None stands for the lab's own course.
    with_solutions: bool
    with_hints: bool


def replace(root: Path, lab: Path, choice: Choice) -> None:
    course_option: list[str] = ["--course", str(choice.folder)] if choice.folder else []
    lessons = [lesson["id"] for lesson in json.loads(run(lab, "lessons", "--json", *course_option))]
    share = root / "share/stridelab"
    shutil.rmtree(share / "solutions")
    # The glossary stays, for a course that has none of its own.
    for folder in filter(Path.is_dir, list((share / "lessons").iterdir())):
        shutil.rmtree(folder)
    if choice.folder and choice.with_solutions:
        copy_whole(choice.folder, share)
    else:
        add_hand_outs(lab, lessons, course_option + ([] if choice.with_hints else ["--no-hints"]), share)
    for module in list((root / "lib/stridelab/lessons").iterdir()):
        if not (share / "lessons" / module.stem).is_dir():
            module.unlink()


def copy_whole(course: Path, share: Path) -> None:
    say(f"Students will be able to read all of lessons/ and solutions/ in {course}, hidden cases included.")
    for part in filter(Path.is_dir, (course / "lessons", course / "solutions")):
        shutil.copytree(part, share / part.name, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)


def add_hand_outs(lab: Path, lessons: list[str], options: list[str], share: Path) -> None:
    """`stridelab pack` alone knows which files students need, and it searches each one for the solution."""
    say("Searching each lesson for its solution, which takes a few seconds a lesson.")
    with tempfile.TemporaryDirectory() as scratch:

        def pack(lesson: str) -> str:
            return run(lab, "pack", lesson, "--students", "-o", f"{scratch}/{lesson}.zip", *options)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for lesson, report in zip(lessons, pool.map(pack, lessons)):
                notes = [line for line in report.splitlines() if not line.startswith("Wrote ")]
                if notes:
                    say("\n".join([f"Note this about {lesson}:", *notes]))
                unpack_lesson(Path(scratch, f"{lesson}.zip"), lesson, share)


def unpack_lesson(hand_out: Path, lesson: str, share: Path) -> None:
    with zipfile.ZipFile(hand_out) as archive:
        for member in archive.infolist():
            name = Path(member.filename).relative_to(lesson)
            if name.is_relative_to("lessons"):
                (share / name).parent.mkdir(parents=True, exist_ok=True)
                (share / name).write_bytes(archive.read(member))
                (share / name).chmod(member.external_attr >> 16 & 0o777)
