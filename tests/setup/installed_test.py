"""Installs $STRIDELAB_BUILD with $CMAKE, copies it elsewhere, and uses the copy as a classroom would."""

import configparser
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["STRIDELAB_BUILD"])
CHECKOUT = Path(__file__).resolve().parents[2]


class Installed(unittest.TestCase):
    root: Path
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.root = Path(folder.name).resolve()
        first, cls.prefix = cls.root / "first", cls.root / "salle d'étude 3"
        subprocess.run(
            [os.environ["CMAKE"], "--install", BUILD, "--prefix", first], check=True, capture_output=True
        )
        # A plain copy, which keeps no dates.
        shutil.copytree(first, cls.prefix, symlinks=True, copy_function=shutil.copy)
        shutil.rmtree(first)
        for path in cls.prefix.rglob("*"):
            path.chmod(path.stat().st_mode & ~0o222)

    def setUp(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="Zoë ", dir=self.root))
        self.environment = {"HOME": str(self.home), "PATH": f"{self.prefix}/bin:/usr/bin:/bin"}

    def command(self, *words: str | Path, status: int = 0, **variables: str) -> str:
        """What it printed, as one line."""
        environment = self.environment | variables
        done = subprocess.run(
            words, capture_output=True, text=True, cwd=self.home, env=environment, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return " ".join((done.stdout + done.stderr).split())

    def script(self, name: str, text: str) -> str:
        path = self.home / name
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return str(path)

    def listing(self) -> dict[Path, int]:
        return {path: path.lstat().st_mtime_ns for path in self.prefix.rglob("*")}

    def test_nothing_leads_back_to_the_checkout(self) -> None:
        self.assertEqual([path for path in self.listing() if path.is_symlink()], [])
        for program in ("bin/stridelab", "bin/stridelab-grader", "lib/stridelab/lessons/05-strided-add.so"):
            libraries = self.command("ldd", self.prefix / program)
            self.assertNotIn("not found", libraries)
            self.assertNotIn(str(BUILD), libraries)
        for lesson in json.loads(self.command("stridelab", "lessons", "--json")):
            self.assertTrue(Path(lesson["starter"]).is_relative_to(self.prefix), lesson)
        self.assertRegex(self.command("stridelab", "--version"), r"^stridelab \d+\.\d+\.\d+$")

    def test_a_student_works_through_a_lesson(self) -> None:
        before = self.listing()
        self.command("stridelab", "check", "strided-add", status=1)
        (own,) = self.home.glob("stridelab-workspace/*.cu")
        self.assertTrue(own.stat().st_mode & 0o200)
        own.write_text((CHECKOUT / "solutions/05-strided-add.cu").read_text())
        self.command("stridelab", "check", "strided-add")
        self.command("stridelab", "export", own, "-o", "map.svg")
        self.assertFalse((self.home / ".cache/stridelab/checks").exists(), "The checks were compiled again.")
        self.assertEqual(self.listing(), before)

    def test_the_desktop_entry_names_what_is_installed(self) -> None:
        entries = list(self.prefix.glob("share/applications/*"))
        if not entries:
            self.skipTest("This lab has no window.")
        file = configparser.ConfigParser(interpolation=None)
        file.read(entries)
        entry = file["Desktop Entry"]
        self.assertIn("Open the window", self.command(*shlex.split(entry["Exec"].replace("%f", "--help"))))
        self.assertTrue((self.prefix / f"share/icons/hicolor/scalable/apps/{entry['Icon']}.svg").exists())

    def test_bash_completes_commands_options_choices_and_lessons(self) -> None:
        script = (
            'source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _stridelab; echo "${COMPREPLY[@]}"'
        )
        file = self.prefix / "share/bash-completion/completions/stridelab"
        self.command("stridelab", "new", "row-sums", "--course", "mine")
        for typed, offered in {
            "gr": "grade",
            "--v": "--version",
            "grade --sh": "--shard",
            "grade --sandbox l": "landlock",
            "check strided-a": "strided-add",
            "grade --merge -o out strided-a": "strided-add",
            "check --course mine r": "row-sums",
            "check --course absent r": "",
            "check strided-add strided-a": "",
            "nonsense --": "",
        }.items():
            self.assertEqual(
                self.command("bash", "-c", script, "bash", file, "stridelab", *typed.split()), offered
            )

    def test_doctor_finds_a_sound_lab_ready(self) -> None:
        said = self.command("stridelab", "doctor")
        for subject in ("CUDA compiler", "Host compiler", "Simulator", "Sandbox", "Course", "Workspace"):
            self.assertIn(f"✓ {subject}", said)
        self.assertRegex(said, "– Display .* The lab is ready")
        self.assertFalse((self.home / "stridelab-workspace").exists())

    def test_doctor_gives_the_remedy_for_each_fault(self) -> None:
        def doctor(**variables: str) -> str:
            return self.command("stridelab", "doctor", status=1, **variables)

        (self.home / "file").touch()
        said = doctor(STRIDELAB_NVCC="absent", STRIDELAB_WORKSPACE="file/work")
        self.assertRegex(said, "✗ CUDA compiler .* set STRIDELAB_NVCC .* – Simulator Not tried")
        self.assertRegex(said, "✗ Workspace .* Not a directory .* --workspace .* 2 faults")
        old = self.script("nvcc", "echo 'Cuda compilation tools, release 11.8, V11.8.89'")
        self.assertRegex(doctor(STRIDELAB_NVCC=old), r"✗ CUDA compiler nvcc 11\.8\.89.* built for CUDA")
        self.assertRegex(
            doctor(STRIDELAB_CXX=self.script("cxx", "exit 1")), "✗ Host compiler .* Set STRIDELAB_CXX"
        )
        self.assertRegex(doctor(STRIDELAB_CACHE="file/cache"), "✗ Simulator .* STRIDELAB_CACHE")
        if (self.prefix / "share/applications").exists():
            said = doctor(STRIDELAB_NVCC="absent", WAYLAND_DISPLAY=str(self.home / "absent"))
            self.assertRegex(said, "✗ Display .* does not answer")


if __name__ == "__main__":
    unittest.main()
