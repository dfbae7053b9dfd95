"""Running other programs, and talking to the user."""

import os
import subprocess
import sys
from pathlib import Path


class BundleError(Exception):
    """Something that the user can put right. The message is shown as it is."""


def say(sentence: str) -> None:
    print(f"lab: {sentence}", file=sys.stderr)


def run(*words: "str | Path") -> str:
    """Returns what the command prints. Libraries that the user has chosen must not end up in a bundle."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("LD_")}
    done = subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=variables, check=False
    )
    if done.returncode != 0:
        raise BundleError(f"{Path(words[0]).name} failed:\n{(done.stderr or done.stdout).strip()}")
    return done.stdout
