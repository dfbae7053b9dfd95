"""The words that follow `%%stridelab`."""

from __future__ import annotations

import argparse
import shlex
from dataclasses import dataclass, field
from typing import NoReturn

from .executable import LabError


@dataclass
class Options:
    lesson: str | None = None
    course: str | None = None
    file: str | None = None
    figure: int | None = None
    picture: str | None = None
    colour: str | None = None
    sliders: list[tuple[str, int]] = field(default_factory=list)
    #: What `stridelab serve` is to make sense of: the device, nvcc's flags and the program's arguments.
    passed_on: list[str] = field(default_factory=list)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LabError(f"{message[0].upper()}{message[1:]}. Run %%stridelab? to see the options.")


def slider_value(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    try:
        return name, int(value)
    except ValueError:
        raise LabError(f"--set takes a name and a whole number, such as n=1000, and not '{text}'.") from None


def parse_options(line: str) -> Options:
    parser = Parser(add_help=False, allow_abbrev=False)
    for name in ["--course", "--file", "--picture", "--colour"]:
        parser.add_argument(name)
    parser.add_argument("--figure", type=int)
    parser.add_argument("--set", action="append", dest="sliders", type=slider_value)
    # These are declared only so that their values are not taken for the lesson.
    for name in ["--card", "--device", "--gpu"]:
        parser.add_argument(name, action="append", dest="passed_on", type=f"{name}={{}}".format)
    try:
        words = shlex.split(line)
    except ValueError as error:
        parser.error(str(error))
    end = words.index("--") if "--" in words else len(words)
    options, rest = parser.parse_known_args(words[:end], Options())
    if {"-h", "--help"} & set(rest):
        raise LabError("Run %%stridelab? to see the options.")
    if rest and not rest[0].startswith("-"):
        options.lesson = rest.pop(0)
    if options.course:
        options.passed_on += ["--course", options.course]
    options.passed_on += rest + words[end:]
    return options
