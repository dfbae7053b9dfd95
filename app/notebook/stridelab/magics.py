"""`%%stridelab`, and the cells that it has run in this kernel."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

from .cell import Cell
from .executable import LabError, find_lab, find_lesson, prepare
from .options import Options, parse_options
from .protocol import Lesson
from .server import Server

MOST_LIVE_CELLS = 12
PROGRESS_FILE = "progress.json"


@dataclass
class LiveCell:
    cell: Cell
    cell_id: str | None
    execution: int
    lesson: str | None


class Magics:
    def __init__(self, shell: InteractiveShell, lab: Path) -> None:
        self._shell = shell
        self._lab = lab
        self._live: list[LiveCell] = []
        # Each run has a new workspace. By lesson, these are the files that it inherits from earlier runs:
        # the progress, with the hints that have been shown, and whatever other cells hold of a program.
        self._lesson_files: dict[str, dict[str, bytes]] = defaultdict(dict)

    def stridelab(self, line: str, code: str | None = None) -> None:
        """Runs the cell as a CUDA program, and shows its findings, its output and what its threads did.

        %%stridelab [LESSON] [OPTIONS] [nvcc's flags] [-- ARGUMENTS]
        %stridelab LESSON --figure N

        LESSON            Also checks this lesson's steps. It is an id, such as strided-add, or a number
        --set NAME=VALUE  Moves a slider, such as one of the program's lab::param values
        --card NAME       The card to simulate, such as h200
        --device gpu      Runs on this machine's GPU. --gpu N chooses among several
        --picture NAME    The picture to show and to save, such as flow or speed
        --colour NAME     What its colours stand for, such as block or warp
        --file NAME       Which of the lesson's files the cell holds, if it has several
        --course DIR      Uses the lessons in this folder
        --figure N        Shows a figure of the lesson's chapter, with its sliders
        """
        try:
            self._run(parse_options(line), code)
        except LabError as error:
            raise UsageError(str(error)) from None
        except KeyboardInterrupt:
            raise UsageError("The run was stopped.") from None

    def _run(self, options: Options, code: str | None) -> None:
        if (code is None) != (options.figure is not None) or (code is None and not options.lesson):
            raise LabError(
                "A program goes below a first line of %%stridelab, with two per cent signs. "
                "A figure is shown by %stridelab LESSON --figure N."
            )
        lesson = find_lesson(self._lab, options.lesson, options.course) if options.lesson else None
        self._make_room()
        cell = Cell(self._start_lesson(lesson, options, code) if lesson else self._start(options, code or ""))
        try:
            if options.figure is None:
                cell.show_program(options)
            else:
                cell.show_figure(options.figure)
        except BaseException:
            cell.discard()
            raise
        checked = lesson["id"] if lesson and code is not None else None
        self._live.append(LiveCell(cell, self._cell_id(), self._shell.execution_count, checked))

    def _start(self, options: Options, code: str) -> Server:
        if options.file:
            raise LabError("--file is for a lesson's files. Write a header of your own with %%writefile.")
        # The program finds its headers and its data beside the notebook.
        here = os.getcwd()
        arguments = ["--in", here, "-I", here, *options.passed_on]
        return Server(self._lab, {"cell.cu": source_of(code)}, "cell.cu", arguments)

    def _start_lesson(self, lesson: Lesson, options: Options, code: str | None) -> Server:
        # A lesson is opened by its file, since its name may also be that of a file beside the notebook.
        main = lesson["files"][0]
        if code is None:
            return Server(self._lab, {main: b""}, main, options.passed_on)
        files = self._lesson_files[lesson["id"]]
        files[chosen_file(lesson, options.file)] = source_of(code)
        files.setdefault(main, Path(lesson["starter"]).read_bytes())
        return Server(self._lab, files, main, options.passed_on)

    def _make_room(self) -> None:
        """Ends this cell's earlier run, and the oldest of the others if there are too many."""
        cell_id = self._cell_id()
        for live in list(self._live):
            progress = live.cell.server.workspace / PROGRESS_FILE
            if live.lesson and progress.exists():
                self._lesson_files[live.lesson][PROGRESS_FILE] = progress.read_bytes()
            if cell_id and live.cell_id == cell_id and live.execution != self._shell.execution_count:
                self._live.remove(live)
                live.cell.discard()
        while len(self._live) >= MOST_LIVE_CELLS:
            reason = f"Only the last {MOST_LIVE_CELLS} cells stay live. Run this one again to use it."
            self._live.pop(0).cell.close(reason)

    def _cell_id(self) -> str | None:
        """Returns the notebook's own name for the cell that is running, if it has sent one."""
        metadata = getattr(self._shell, "parent_header", {}).get("metadata", {})
        cell_id: str | None = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
        return cell_id


def source_of(code: str) -> bytes:
    """An empty line stands for the magic's, so that the lab counts lines as the cell does."""
    return ("\n" + code).encode(errors="replace")


def chosen_file(lesson: Lesson, name: str | None) -> str:
    """Returns the path in the workspace of the lesson's file that is called `name`, or else of its first."""
    paths = {path.removeprefix(lesson["id"] + "/"): path for path in lesson["files"]}
    if name is not None and name not in paths:
        raise LabError(f"The lesson {lesson['id']} has no file called {name}. It has {', '.join(paths)}.")
    return paths[name] if name else lesson["files"][0]


def load(shell: InteractiveShell) -> None:
    try:
        lab = find_lab()
        prepare(lab)
    except LabError as error:
        raise UsageError(str(error)) from None
    assert shell.magics_manager
    shell.magics_manager.register_function(Magics(shell, lab).stridelab, "line_cell")
    print("Stridelab is ready. A cell that starts with %%stridelab is a CUDA program.")
