"""Makes bundles of $STRIDELAB_BUILD, and uses them as a student would, far from the checkout and its tools.

NVIDIA's packages come from the installer's own cache, through a server on loopback.
"""

import functools
import http.server
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
import urllib.request
from pathlib import Path

BUILD = Path(os.environ["STRIDELAB_BUILD"])
TOOLS = Path(os.environ["STRIDELAB_TOOLS"])
CHECKOUT = Path(__file__).resolve().parents[2]
NOBODY = 65534

# Thrust needs a newer C++ library than many systems have, so this shows that a program finds the bundle's.
THRUST_PROGRAM = r"""
#include <dlfcn.h>
#include <omp.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <cstdio>
#include <exception>
int main() {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads += omp_in_parallel();
  const thrust::device_vector<int> values(100, threads);
  Dl_info library;
  dladdr(dlsym(RTLD_DEFAULT, "_ZSt9terminatev"), &library);
  std::printf("sum %d, with %s.\n", thrust::reduce(values.begin(), values.end()), library.dli_fname);
}
"""
HEADERS_PROGRAM = r"""
#include <cuda_profiler_api.h>
#include <curand_kernel.h>
#include <nvtx3/nvToolsExt.h>
#include <cstdio>
extern "C" int answer(void);
int main() { std::printf("answer %d\n", answer()); }
"""


class Mirror(http.server.ThreadingHTTPServer):
    """Serves the packages that the tools were installed from, and can damage them or hold one back."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), MirrorRequest)
        records = [json.loads(file.read_text()) for file in TOOLS.glob("conda-meta/*.json")]
        self.packages = {r["fn"]: Path(r["extracted_package_dir"]).with_name(r["fn"]) for r in records}
        self.requests: list[str] = []
        self.fault = ""
        self.is_holding = threading.Event()
        self.may_go_on = threading.Event()


class MirrorRequest(http.server.BaseHTTPRequestHandler):
    server: Mirror

    def do_GET(self) -> None:
        mirror = self.server
        mirror.requests.append(self.path)
        if mirror.fault == "hold" and len(mirror.requests) == 2:
            mirror.is_holding.set()
            mirror.may_go_on.wait()
        elif mirror.fault != "silent":
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                b"?" if mirror.fault == "damage" else mirror.packages[self.path[1:]].read_bytes()
            )

    def log_message(self, format: str, *args: object) -> None:
        pass


def make_bundle(folder: Path, *options: "str | Path") -> "subprocess.CompletedProcess[str]":
    command = [
        sys.executable,
        "-B",
        CHECKOUT / "packaging/make_bundle.py",
        "--build",
        BUILD,
        "--tools",
        TOOLS,
    ]
    words = map(str, [*command, folder, "--level", "0", *options])
    return subprocess.run(list(words), capture_output=True, text=True, check=False, umask=0o077)


@functools.cache
def with_tools_hidden() -> list[str]:
    """The words that run a command with empty folders in place of the build, the checkout and the tools."""
    mounts = [
        shlex.join(["mount", "-t", "tmpfs", "none", str(folder)]) for folder in (BUILD, CHECKOUT, TOOLS)
    ]
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    words = ["unshare", *as_root, "--mount", "sh", "-c", " && ".join([*mounts, 'exec "$@"']), "sh"]
    if subprocess.run([*words, "true"], check=False).returncode != 0:
        print("This system has no mount namespaces, with which to hide the tools.")
        sys.exit(1 if os.environ.get("CI") == "true" else 77)
    return words


def as_student() -> list[str]:
    if os.geteuid() == 0:
        return [*with_tools_hidden(), "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return [*with_tools_hidden(), "unshare", f"--map-user={NOBODY}", f"--map-group={NOBODY}"]


class BundleTest(unittest.TestCase):
    root: Path
    bundle: Path
    home: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.root = Path(folder.name).resolve()
        cls.root.chmod(0o755)
        cls.home = cls.new_home()

    @classmethod
    def new_home(cls) -> Path:
        home = Path(tempfile.mkdtemp(prefix="Zoë's home ", dir=cls.root))
        home.chmod(0o777)
        return home

    @classmethod
    def unpack_new_bundle(cls, *options: "str | Path") -> None:
        made = make_bundle(cls.root / "made", *options)
        assert made.returncode == 0, made.stderr
        (archive,) = (cls.root / "made").iterdir()
        subprocess.run(["tar", "xf", archive], cwd=cls.root, check=True)
        (unpacked,) = cls.root.glob("stridelab-*")
        cls.bundle = unpacked.rename(cls.root / "salle d'étude (3)")

    def start(self, *words: "str | Path", **variables: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [*as_student(), *words],
            cwd=self.home,
            env={"HOME": str(self.home), "PATH": f"{self.bundle}/bin:/usr/bin:/bin"} | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def finish(self, process: "subprocess.Popen[str]", status: int = 0) -> str:
        """What it printed, as one line."""
        said, _ = process.communicate()
        self.assertEqual(process.returncode, status, said)
        return " ".join(said.split())

    def lab(self, *words: "str | Path", status: int = 0, **variables: str) -> str:
        return self.finish(self.start("stridelab", *words, **variables), status)

    def write(self, name: str, text: str) -> Path:
        path = self.home / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def check_unpacked_size(self, most_megabytes: int) -> None:
        """Compressing takes too long for a test. docs/bundle.md has the sizes that these bounds come from."""
        size = sum(path.lstat().st_size for path in self.bundle.rglob("*"))
        self.assertLess(size / 1e6, most_megabytes)


class UsualBundle(BundleTest):
    mirror: Mirror

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.mirror = Mirror()
        threading.Thread(target=cls.mirror.serve_forever, daemon=True).start()
        cls.addClassCleanup(cls.mirror.server_close)
        cls.addClassCleanup(cls.mirror.shutdown)
        cls.unpack_new_bundle("--mirror", f"http://127.0.0.1:{cls.mirror.server_port}")

    def setUp(self) -> None:
        self.mirror.requests.clear()
        self.mirror.fault = ""

    def test_it_holds_what_it_should(self) -> None:
        self.check_unpacked_size(320)
        paths = list(self.bundle.rglob("*"))
        self.assertEqual(len({str(path).lower() for path in paths}), len(paths), "A Mac cannot unpack it.")
        for link in filter(Path.is_symlink, paths):
            self.assertTrue(link.resolve(strict=True).is_relative_to(self.bundle), link)
        self.assertTrue((self.bundle / "lab").samefile(self.bundle / "bin/stridelab"))
        self.assertTrue((self.bundle / "share/stridelab/python/stridelab/magics.py").exists())
        self.assertEqual([path for path in paths if path.name in ("cicc", "cuda_runtime.h")], [])
        self.assertNotIn(f":{TOOLS}/lib".encode(), (self.bundle / "libexec/stridelab").read_bytes())

    def test_each_package_has_its_licence_and_gcc_has_its_source(self) -> None:
        index = (self.bundle / "licences/README.txt").read_text()
        packages = re.findall(r"^(\S+) \S+\n  Licence: (.*)\n(  Source)?", index, re.MULTILINE)
        self.assertLessEqual(
            {"cuda-cudart_linux-64", "libarchive", "font-inter"}, {row[0] for row in packages}
        )
        for name, licence, source in packages:
            texts = [path for path in (self.bundle / "licences" / name).glob("*") if path.name != "recipe"]
            self.assertTrue(texts, name)
            self.assertTrue(source or "GPL" not in licence, name)
        self.assertNotIn("/linux-64/", index, "A binary package was given as a source.")
        self.assertRegex(index, r"gxx_impl_linux-64 (\S+)\n.*\n  Source: https://\S+/gcc-\1\.tar")

    def test_a_failed_fetch_is_explained_and_leaves_no_compiler(self) -> None:
        self.home = self.new_home()
        self.assertIn("strided-add", self.lab("lessons"))
        self.assertIn("--workspace", self.lab("check", "--help"))
        self.assertEqual(self.mirror.requests, [])
        for self.mirror.fault, words in (("silent", "Could not download"), ("damage", "wrong checksum")):
            self.assertRegex(self.lab("check", "strided-add", status=2), f"{words}.* --offline")
        self.assertEqual(list(self.home.rglob("bin/nvcc")), [])

    def test_a_killed_fetch_is_taken_up_by_one_of_those_that_wait(self) -> None:
        self.home = self.new_home()
        self.mirror.fault = "hold"
        first = self.start("stridelab", "exec", "true")
        self.assertTrue(self.mirror.is_holding.wait(120))
        waiting = [self.start("stridelab", "exec", "nvcc", "--version") for _ in range(2)]
        for process in waiting:
            assert process.stdout is not None
            self.assertIn("Waiting for another", process.stdout.readline())
        os.killpg(first.pid, signal.SIGKILL)
        self.finish(first, -signal.SIGKILL)
        self.mirror.may_go_on.set()
        said = [self.finish(process) for process in waiting]
        self.assertEqual(sorted("Fetching" in words for words in said), [False, True])
        self.assertTrue(all("Cuda compilation tools" in words for words in said), said)
        self.assertEqual(len(self.mirror.requests), len(set(self.mirror.requests)) + 1)

    def test_a_system_that_cannot_run_it_is_told_why(self) -> None:
        for tool, answer, words in (
            ("getconf", "glibc 2.28", "needs glibc 2.34 or later.* has glibc 2.28"),
            ("uname", "Darwin arm64", "this machine is Darwin arm64.* container"),
        ):
            mock = self.write(f"{tool}/{tool}", f"#!/bin/sh\necho {answer}\n")
            mock.chmod(0o755)
            self.assertRegex(
                self.lab("lessons", status=2, PATH=f"{mock.parent}:{self.bundle}/bin:/usr/bin:/bin"), words
            )

    def test_a_student_checks_and_a_teacher_grades(self) -> None:
        solutions = self.bundle / "share/stridelab/solutions"
        self.lab("check", "strided-add", status=1)
        self.lab("check", "strided-add", solutions / "05-strided-add.cu")
        self.write("class/right.cu", (solutions / "03-vector-add.cu").read_text())
        self.write("class/nosy.cu", f'#include "{solutions}/03-vector-add.cu"\n')
        self.lab("grade", "vector-add", "class", "-o", "marks")
        marks = (self.home / "marks/grades.csv").read_text()
        self.assertRegex(marks, r"right,(\d+),\1,graded")
        self.assertRegex(marks, r"nosy,.*compile")

    def test_a_chapters_command_works_as_written(self) -> None:
        chapter = (self.bundle / "lessons/05-strided-add/lesson.md").read_text()
        (command,) = re.findall(r"^\./lab run .*\\\n.*", chapter, re.MULTILINE)
        said = self.finish(self.start("sh", "-c", f'cd "$0" && {command}', self.bundle))
        self.assertIn("no mistakes found", said)
        self.assertTrue((self.bundle / "kernels/missing-guard.cu").exists())

    def test_thrust_and_openmp_use_the_bundles_libraries(self) -> None:
        said = self.lab("run", self.write("sum.cu", THRUST_PROGRAM))
        self.assertRegex(said, f"sum 200, with {re.escape(str(self.bundle))}/")

    def test_it_serves_its_page(self) -> None:
        server = self.start("stridelab", "serve", "--port", "0")
        self.addCleanup(server.kill)
        assert server.stdout is not None
        address = next(line for line in server.stdout if line.startswith("http://127.0.0.1:")).strip()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            self.assertIn(b"page.js", page.read())
        server.terminate()
        self.finish(server)
        self.assertTrue((self.bundle / "share/stridelab/page/LICENSES.txt").exists())

    def test_the_containers_relay_is_never_sent_to_itself(self) -> None:
        relay = self.start(str(self.bundle / "libexec/serve-in-container"), STRIDELAB_PORT="8080")
        self.assertIn("cannot be 8080", self.finish(relay, 2))

    def test_a_lesson_is_done_in_chromium(self) -> None:
        words = [*with_tools_hidden(), "env", f"STRIDELAB_CACHE={self.new_home()}"]
        lab = self.write(
            "lab", f'#!/bin/sh\nexec {shlex.join([*words, f"{self.bundle}/bin/stridelab"])} "$@"\n'
        )
        lab.chmod(0o755)
        status = subprocess.run([CHECKOUT / "scripts/test-page", lab, "lesson"], check=False).returncode
        if status == 77:
            self.skipTest("There is no Chromium.")
        self.assertEqual(status, 0)

    def test_the_window_opens(self) -> None:
        if not (self.bundle / "bin/stridelab-window").exists() or not shutil.which("xvfb-run"):
            self.skipTest("There is no window, or no Xvfb.")
        self.finish(
            self.start(
                "xvfb-run", "-a", "stridelab", "open", "--size", "640x400", "--screenshot", "window.png"
            )
        )
        self.assertTrue((self.home / "window.png").read_bytes().startswith(b"\x89PNG"))


class ClassroomBundle(BundleTest):
    """It holds NVIDIA's compiler, and an instructor's own course without its solutions."""

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        course = cls.root / "course"
        subprocess.run([BUILD / "bin/stridelab", "new", "row-sums", "--course", course], check=True)
        (lesson,) = course.glob("lessons/*/")
        (lesson / "notes to self.txt").write_text("The exam is like this.")
        cls.unpack_new_bundle("--offline", "--course", course, "--no-solutions")

    def test_it_holds_only_what_students_may_see(self) -> None:
        self.check_unpacked_size(490)
        self.assertEqual([lesson["id"] for lesson in json.loads(self.lab("lessons", "--json"))], ["row-sums"])
        for name in ("solutions", "answers.toml", "notes to self.txt", "05-strided-add*"):
            self.assertEqual(list(self.bundle.rglob(name)), [])

    def test_the_course_is_checked_with_nothing_fetched(self) -> None:
        (solution,) = self.root.glob("course/solutions/*.cu")
        self.assertNotIn(
            "Fetching", self.lab("check", "row-sums", self.write("mine.cu", solution.read_text()))
        )
        self.assertRegex(self.lab("doctor"), "✓ CUDA compiler .*/nvidia/bin/nvcc .*✓ Sandbox")

    def test_c_files_and_the_usual_headers_compile(self) -> None:
        files = (
            self.write("main.cu", HEADERS_PROGRAM),
            self.write("answer.c", "int answer(void) { return 42; }"),
        )
        self.assertIn("answer 42", self.lab("run", *files))

    def test_a_slip_makes_nothing_and_replaces_nothing(self) -> None:
        (archive,) = (self.root / "made").iterdir()
        before = archive.stat().st_mtime_ns
        for options, words in (
            (["--offline"], "already exists"),
            (["--course", str(self.root / "course")], "--no-solutions or --solutions"),
            (["--course", str(self.home)], "is not a course"),
        ):
            made = make_bundle(archive.parent, *options)
            self.assertEqual(made.returncode, 2)
            self.assertIn(words, made.stderr)
        self.assertEqual([path.stat().st_mtime_ns for path in archive.parent.iterdir()], [before])


class Compression(unittest.TestCase):
    def test_plain_tar_unpacks_it(self) -> None:
        script = (
            "import sys; from pathlib import Path; from bundle import archive;"
            "archive.write(*map(Path, sys.argv[1:]), 6)"
        )
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "cards.tar.xz")
            cards = shutil.copytree(CHECKOUT / "cards", Path(folder, "cards"))
            command = [sys.executable, "-B", "-c", script, str(TOOLS / "bin/bsdtar"), str(cards), str(output)]
            subprocess.run(command, cwd=CHECKOUT / "packaging", check=True)
            self.assertTrue(output.read_bytes().startswith(b"\xfd7zXZ"))
            card = subprocess.check_output(["tar", "xOf", output, "cards/t4.toml"])
            self.assertEqual(card, (CHECKOUT / "cards/t4.toml").read_bytes())


if __name__ == "__main__":
    with_tools_hidden()
    unittest.main()
