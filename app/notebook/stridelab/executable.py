"""Finds the lab's executable, and runs those of its commands that end by themselves."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from pathlib import Path

from .protocol import Lesson


class LabError(Exception):
    """Its message is a sentence for the user."""


def find_lab() -> Path:
    """Returns $STRIDELAB, or else the lab that this package came with, or else the one on PATH."""
    # The package lies in share/stridelab/python, which in a build is a link that must not be followed.
    beside = os.path.abspath(Path(__file__) / "../../../../../bin/stridelab")
    chosen = os.environ.get("STRIDELAB")
    found = shutil.which(chosen) if chosen else shutil.which(beside) or shutil.which("stridelab")
    if found is None:
        raise LabError(
            f"$STRIDELAB is {chosen}, which is not an executable."
            if chosen
            else "The stridelab command was not found. Put it on PATH, or its path in $STRIDELAB."
        )
    return Path(found).absolute()


def prepare(lab: Path) -> None:
    """Has the lab find its compiler, which a new bundle must first fetch, and shows the progress of that."""
    command = [str(lab), "exec", "true"]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, errors="replace"
    ) as first:
        for progress in first.stderr or []:
            print(progress, end="", flush=True)
    if first.returncode != 0:
        raise LabError("Stridelab cannot run programs here yet. The reason is above.")


def find_lesson(lab: Path, name: str, course: str | None) -> Lesson:
    command = [str(lab), "lessons", name, "--json", *(["--course", course] if course else [])]
    listing = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=False
    )
    if listing.returncode != 0:
        raise LabError(listing.stderr.strip())
    lesson: Lesson = json.loads(listing.stdout)[0]
    return lesson
