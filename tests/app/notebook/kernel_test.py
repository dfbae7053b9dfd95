"""Runs cells in a real Jupyter kernel. Usage: kernel_test.py STRIDELAB FAKE_DRIVER_FOLDER"""

from __future__ import annotations

import json
import os
import shlex
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
import unittest
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.manager import start_new_kernel

LAB = Path(sys.argv[1])
FAKE_DRIVER = sys.argv[2]
SHARE = LAB.parent.parent / "share/stridelab"
MARKUP = "</pre><img src=x onerror=alert(1)>"

# One program serves most of the tests, so that it is compiled once.
PROGRAM = """#include <cstdio>
#include <cstring>
#include <lab.h>
#include "greeting.h"
__global__ void fill(int* cells) { cells[threadIdx.x] = 1; }
int main(int argc, char** argv) {
  if (argc > 1 && !strcmp(argv[1], "spin")) {
    fclose(fopen("spinning", "w"));
    for (volatile int forever = 1; forever;) {}
  }
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  printf("%s from %s with [%s]\\n", GREETING, card.name, argv[argc - 1]);
  if (argc > 1 && !strcmp(argv[1], "idle")) return 0;
  int* cells;
  cudaMalloc(&cells, 8 * sizeof(int));
  fill<<<1, lab::param("threads", 8)>>>(cells);
  cudaFree(cells);
}
"""

ASSIGNMENT = """format = 1
title = "Pair"
why = "It has two files."
hand_in = ["main.cu", "sum.h"]
[[case]]
expect_lines = ["7"]
[[step]]
title = "Add"
text = "Print 7."
"""


@dataclass
class Result:
    """What a notebook would keep of a cell's run."""

    status: str = ""
    printed: str = ""
    still: dict[str, str] = field(default_factory=dict)
    widget: str | None = None
    #: What each widget, by its id, was told meanwhile.
    updates: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.still["text/plain"]


class Kernel:
    """A kernel whose home, working folder and temporary folder are all new."""

    def __init__(self, **environment: str) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self.home = Path(self._folder.name)
        (self.home / "tmp").mkdir()
        (self.home / "greeting.h").write_text('#define GREETING "Hello"\n')
        own = {"HOME": str(self.home), "TMPDIR": str(self.home / "tmp"), "PYTHONDONTWRITEBYTECODE": "1"}
        inherited = {name: value for name, value in os.environ.items() if name != "STRIDELAB_WORKSPACE"}
        self.manager, self.client = start_new_kernel(cwd=self.home, env={**inherited, **own, **environment})

    def close(self) -> None:
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)
        wait_until(lambda: not self.workspaces())
        self._folder.cleanup()

    def workspaces(self) -> list[Path]:
        return list((self.home / "tmp").glob("stridelab-cell-*"))

    def start(self, code: str, cell_id: str | None = None) -> str:
        request = self.client.session.msg(
            "execute_request",
            {"code": code, "silent": False, "store_history": True, "stop_on_error": False},
            metadata={"cellId": cell_id},
        )
        self.client.shell_channel.send(request)
        return str(request["header"]["msg_id"])

    def run(self, code: str, cell_id: str | None = None) -> Result:
        return self.finish(self.start(code, cell_id))

    def finish(self, request: str) -> Result:
        result = self._collect(request)
        while (reply := self.client.get_shell_msg(timeout=300))["parent_header"]["msg_id"] != request:
            pass
        result.status = reply["content"]["status"]
        return result

    def ask(self, widget: str | None, path: str, request: dict[str, Any]) -> Any:
        """Makes a call as the widget's script would, and returns the answer."""
        data = {"method": "custom", "content": {"id": "test", "path": path, "request": request}}
        message = self.client.session.msg("comm_msg", {"comm_id": widget, "data": data})
        self.client.shell_channel.send(message)
        return self._collect(message["header"]["msg_id"]).updates[str(widget)]["content"]

    def _collect(self, request: str) -> Result:
        result = Result()
        while True:
            message = self.client.get_iopub_msg(timeout=300)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request:
                continue
            if kind == "status" and content["execution_state"] == "idle":
                return result
            if kind == "stream":
                result.printed += content["text"]
            elif kind == "error":
                result.printed += "\n".join(content["traceback"])
            elif kind == "comm_msg":
                result.updates[content["comm_id"]] = content["data"]
            elif kind in ("display_data", "update_display_data"):
                if view := content["data"].get("application/vnd.jupyter.widget-view+json"):
                    result.widget = view["model_id"]
                else:
                    result.still = content["data"]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def processes_naming(path: Path) -> list[str]:
    listing = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True, check=True)
    return [line for line in listing.stdout.splitlines() if str(path) in line]


def lab(*words: str | Path) -> str:
    return subprocess.run([LAB, *words], capture_output=True, text=True, check=True).stdout


def code_cells(notebook: Path) -> list[str]:
    cells = json.loads(notebook.read_text())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


class Cells(unittest.TestCase):
    kernel: Kernel

    @classmethod
    def setUpClass(cls) -> None:
        cls.kernel = Kernel(PYTHONPATH=str(SHARE / "python"))
        cls.addClassCleanup(cls.kernel.close)
        loaded = cls.kernel.run("%load_ext stridelab")
        assert "Stridelab is ready" in loaded.printed, loaded.printed

    def program(self, line: str, cell_id: str = "program") -> Result:
        return self.kernel.run(f"%%stridelab {line}\n{PROGRAM}", cell_id)

    def test_a_program_gets_its_card_and_arguments_and_its_output_stays_text(self) -> None:
        result = self.program(f"--card h200 -- {shlex.quote(MARKUP)}")
        self.assertEqual(result.status, "ok", result.printed)
        self.assertRegex(result.text, "Hello from .*H200")
        self.assertIn(f"[{MARKUP}]", result.text)
        self.assertNotIn(MARKUP, result.still["text/html"])
        self.assertRegex(
            result.still["text/html"], '<img src="data:image/png;base64,iVBOR[^>]* alt="[^"]*cells'
        )

    def test_lines_are_counted_as_in_the_cell(self) -> None:
        result = self.program("--set threads=9")
        self.assertRegex(result.text, r"(?i)line 6\b")
        self.assertIn("fill<<<1, 9>>>", result.text)
        broken = self.kernel.run("%%stridelab\nint main() {\n  return missing;\n}", "program")
        self.assertIn("at line 3", broken.text)
        self.assertNotIn("<img", broken.still["text/html"])

    def test_a_mistake_in_the_first_line_is_named_and_leaves_nothing_behind(self) -> None:
        before = self.kernel.workspaces()
        for code, words in [
            (
                "%%stridelab strided-ad\nx",
                "There is no lesson 'strided-ad'. The course has threads-and-blocks",
            ),
            ("%%stridelab --card h900\nx", "h900"),
            ("%%stridelab --card h200 --device gpu\nx", "does not go with --device gpu"),
            ("%%stridelab --frobnicate\nx", "--frobnicate"),
            ("%%stridelab --set n\nx", "--set takes a name and a whole number"),
            ("%%stridelab -- 'open\nx", "No closing quotation"),
            ("%%stridelab 5 --file ../a.cu\nx", "has no file called ../a.cu"),
            (f"%%stridelab 5 --workspace {self.kernel.home}\nx", "--workspace"),
            ("%stridelab 5", "two per cent signs"),
            ("%stridelab 5 --figure 9", "has no figure 9"),
            (f"%%stridelab --set nope=1\n{PROGRAM}", "There is no slider called nope"),
        ]:
            with self.subTest(code[:40]):
                result = self.kernel.run(code)
                self.assertEqual(result.status, "error")
                self.assertIn(words, result.printed)
                self.assertNotIn("Traceback", result.printed)
        self.assertCountEqual(self.kernel.workspaces(), before)

    def test_a_lesson_keeps_its_hints_and_spares_the_students_workspace(self) -> None:
        workspace = self.kernel.home / "stridelab-workspace"
        workspace.mkdir(exist_ok=True)
        (workspace / "threads-and-blocks.cu").write_text("// An evening's work.\n")
        starter = (SHARE / "lessons/01-threads-and-blocks/starter.cu").read_text()
        first = self.kernel.run(f"%%stridelab 1\n{starter}", "lesson")
        self.assertIn("Step 1", first.text)
        self.assertNotIn("Hint 1", first.text)
        self.kernel.ask(first.widget, "api/command", {"command": {"type": "showHint"}})
        live = len(self.kernel.workspaces())

        again = self.kernel.run(f"%%stridelab threads-and-blocks\n{starter}", "lesson")
        self.assertIn("Hint 1", again.text)
        self.assertEqual(len(self.kernel.workspaces()), live, "the cell's first run has ended")
        kept = {file.name: file.read_text() for file in workspace.iterdir()}
        self.assertEqual(kept, {"threads-and-blocks.cu": "// An evening's work.\n"})

    def test_each_file_of_an_assignment_has_a_cell(self) -> None:
        lesson = self.kernel.home / "pair/lessons/01-pair"
        (lesson / "starter").mkdir(parents=True)
        (lesson / "lesson.toml").write_text(ASSIGNMENT)
        (lesson / "starter/main.cu").write_text('#include "sum.h"\nint main() { printf("%d\\n", SUM); }\n')
        (lesson / "starter/sum.h").write_text("#include <cstdio>\n#define SUM 0\n")
        course, notebooks = lesson.parent.parent, self.kernel.home / "pair-notebooks"
        lab("pack", "--notebooks", "--course", course, "-o", notebooks)
        _, main, header = code_cells(notebooks / "01-pair.ipynb")

        self.kernel.run(header.replace("--file", "--course pair --file").replace("SUM 0", "SUM 7"), "pair")
        self.assertIn(
            "Output\n7\n", self.kernel.run(main.replace("--file", "--course pair --file"), "pair").text
        )

    def test_an_interrupt_stops_the_run_and_no_other_cell(self) -> None:
        other = self.program("", "other")
        request = self.kernel.start(f"%%stridelab -- spin\n{PROGRAM}", "spin")
        wait_until((self.kernel.home / "spinning").exists)
        live = len(self.kernel.workspaces())
        self.kernel.manager.interrupt_kernel()
        stopped = self.kernel.finish(request)
        self.assertEqual(stopped.status, "error")
        self.assertIn("The run was stopped.", stopped.printed)
        self.assertEqual(len(self.kernel.workspaces()), live - 1)
        answer = self.kernel.ask(other.widget, "api/poll", {"tab": "test", "have": {}})
        self.assertIn("Hello", answer["reply"]["parts"]["output"]["text"])

    def test_the_oldest_cell_says_that_it_is_no_longer_live(self) -> None:
        self.kernel.run("import stridelab.magics as magics; most = magics.MOST_LIVE_CELLS")
        self.addCleanup(self.kernel.run, "magics.MOST_LIVE_CELLS = most")
        self.kernel.run("magics.MOST_LIVE_CELLS = 1")
        oldest = self.program("", "oldest")
        newest = self.program("", "newest")
        self.assertIn("Run this one again", newest.updates[str(oldest.widget)]["state"]["ended"])
        self.assertEqual(len(self.kernel.workspaces()), 1)


class FromABundle(unittest.TestCase):
    def test_the_first_cell_sets_up_the_lab_and_the_lab_ends_with_the_kernel(self) -> None:
        kernel = Kernel(LD_LIBRARY_PATH=FAKE_DRIVER)
        self.addCleanup(kernel.close)
        # This has a bundle's layout, and the lab under test as its program. tests/setup tests a whole bundle.
        launcher = kernel.home / "launcher"
        launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(str(LAB))} "$@"\n')
        launcher.chmod(0o755)
        bundle = kernel.home / "bundle.tar.xz"
        with tarfile.open(bundle, "w:xz", dereference=True) as archive:
            archive.add(launcher, "stridelab-1/bin/stridelab")
            archive.add(SHARE / "python", "stridelab-1/share/stridelab/python")
        course, notebooks = kernel.home / "course", kernel.home / "notebooks"
        lab("new", "mine", "--course", course)
        lab("pack", "--notebooks", "--course", course, "--bundle", bundle.as_uri(), "-o", notebooks)
        for file in notebooks.glob("*.ipynb"):
            nbformat.validate(json.loads(file.read_text()))
        set_up, program = code_cells(notebooks / "index.ipynb")

        whole = bundle.read_bytes()
        bundle.write_text("<html>Please log in.</html>")
        self.assertEqual(kernel.run(set_up).status, "error")
        self.assertIn("is not a bundle", kernel.run("print(sys.last_value)").printed)
        bundle.write_bytes(whole)

        self.assertIn("Stridelab is ready", kernel.run(set_up).printed)
        bundle.unlink()
        self.assertEqual(kernel.run(set_up).status, "ok")
        self.assertIn("The last square is 361.", kernel.run(program).text)
        on_gpu = kernel.run(f"%%stridelab --device gpu -- idle\n{PROGRAM}")
        self.assertRegex(on_gpu.text, "Hello from new card")

        kernel.start(f"%%stridelab -- spin\n{PROGRAM}")
        wait_until((kernel.home / "spinning").exists)
        self.assertTrue(processes_naming(kernel.home / "tmp"))
        kernel.manager.signal_kernel(signal.SIGKILL)
        wait_until(lambda: not kernel.workspaces() and not processes_naming(kernel.home / "tmp"))


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
