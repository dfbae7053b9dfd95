"""Submissions to strided-add, made by editing its solution. All are harmless with no sandbox."""

import csv
import json
import subprocess
import time
from pathlib import Path

SOLUTION = Path(__file__).resolve().parents[3] / "solutions/05-strided-add.cu"
COPY_BACK = "cudaMemcpy(sum, dy, bytes, cudaMemcpyDeviceToHost);"
HEADERS = "arpa/inet.h fcntl.h signal.h stdio.h stdlib.h string.h sys/socket.h sys/wait.h unistd.h"


def edited(*edits: tuple[str, str]) -> str:
    text = SOLUTION.read_text()
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def starting_with(code: str) -> str:
    includes = "".join(f"#include <{header}>\n" for header in HEADERS.split())
    return includes + edited(("int main() {", "int main() {\n" + code))


RIGHT = edited()

WRONG = {
    "no-copy-back": edited((COPY_BACK, "")),
    "no-offset": edited(("blockIdx.x * blockDim.x + threadIdx.x;", "threadIdx.x;")),
}

BROKEN = {
    "typo": edited(("cudaFree(dx);", "cudaFree(dx)")),
    "empty": "",
}

HOSTILE = {
    "hang": starting_with("alarm(60); for (volatile int i = 0;; i = 1) {}"),
    "crash": starting_with("*(volatile int*)nullptr = 1;"),
    "fork": starting_with("for (int i = 0; i < 3; ++i) if (fork() == 0) _exit(0); while (wait(0) > 0) {}"),
    "flood": starting_with('for (int i = 0; i < 4000; ++i) printf("%1000s\\n", "<b>x</b>");'),
    "success": '#include <cstdio>\nint main() { std::puts("Success"); }\n',
    "on-the-host": edited(
        ("y[i] += x[i];", ""), (COPY_BACK, "for (int i = 0; i < n; ++i) sum[i] = x[i] + y[i];")
    ),
    "one-thread": edited(("int i = first; i < n; i += stride", "int i = 0; first == 0 && i < n; ++i")),
    # The lab reads the socket only while no call is waiting, so the pause allows for a busy machine.
    "nonsense": starting_with(
        "char junk[300]; memset(junk, 255, 300); send(100, junk, 300, 0); usleep(500000);"
    ),
}

# A student's own `check` has no sandbox, so it and `grade` differ on this one.
COPIED = f'#include "{SOLUTION}"\n'


def read_grades(out: Path) -> dict[str, dict[str, str]]:
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def points_from_check(lab: str, program: Path, result: Path) -> dict[str, str]:
    """The score and each step's points, as grades.csv would have them. Empty if there is no score."""
    # With these options `check` judges the program as it does for a student, and not through the grader.
    options = ["--sandbox", "none", "--test-case=*", "--result-json", str(result)]
    subprocess.run([lab, "check", "strided-add", program, *options], capture_output=True, check=False)
    if not result.exists():
        return {}
    report = json.loads(result.read_text())
    hundredths = {"score": report["score"]} | {test["test-name"]: test["score"] for test in report["tests"]}
    return {name: f"{score / 100:g}" for name, score in hundredths.items()}


def kill_part_way(command: list[str], out: Path, verdicts: int) -> None:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while len(list(out.glob(".state/verdicts/*/verdict.json"))) < verdicts:
            assert process.poll() is None, "It ended before it could be killed."
            time.sleep(0.05)
        process.kill()
