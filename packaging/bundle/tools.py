"""Adds the compilers, the shared libraries and the launcher to an installed lab, so that it can be moved."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from bundle.commands import BundleError, run
from bundle.tree import Tree

CHECKOUT = Path(__file__).resolve().parents[2]
OWN_FILES = Path(__file__).with_name("files")
LAUNCHER_FOLDER = "lib/stridelab/bundle"
TRIPLET = "x86_64-conda-linux-gnu"

HOST_COMPILER = (
    "gcc_impl_linux-64",
    "gxx_impl_linux-64",
    "libgcc-devel_linux-64",
    "libstdcxx-devel_linux-64",
    "binutils_impl_linux-64",
    "ld_impl_linux-64",
    "sysroot_linux-64",
    "kernel-headers_linux-64",
)
UNUSED_PROGRAMS = "addr2line c++ c++filt cpp elfedit gcov* gprof objcopy objdump readelf size strings"
UNUSED_ARCHIVES = "atomic bfd c ctf* gomp iberty m m-* mvec opcodes sframe stdc++ stdc++exp supc++"
UNUSED = (
    *(f"*bin/*{name}" for name in UNUSED_PROGRAMS.split()),
    *(f"libexec/*/{name}" for name in UNUSED_PROGRAMS.split()),
    *(f"*/lib{name}.a" for name in UNUSED_ARCHIVES.split()),
    # Other languages, link-time optimisation, plug-ins and sanitizers.
    *("*/cc1obj*", "*/finclude/*", "*/lto1", "libexec/*/gcc", "*/plugin/*", "*/install-tools/*", "*/libcc1*"),
    *("*/lib*san[._]*", "*/libitm.*", "*/libquadmath.*", "*/ldscripts/*", "*/ld.bfd", "*-ld.bfd"),
    # Manuals, and the parts of the C library that run and are not linked with.
    *("share/*", "include/*", "*.cfg", "*.py", "*/gconv/*", "*/locale/*", "*/audit/*", "*/libnss_*"),
    *(f"*/sysroot/{name}/*" for name in ("etc", "sbin", "var", "usr/*bin", "usr/libexec", "usr/share")),
    # Some of these differ only in case, and a bundle must unpack on a Mac to become a container.
    "*/linux/netfilter*",
)

# NVIDIA's compiler and the headers that programs include.
NVIDIA_PACKAGES = (
    "cuda-nvcc-tools",
    "cuda-nvvm-tools",
    "cuda-crt-tools",
    "cuda-crt-dev_linux-64",
    "cuda-nvcc-dev_linux-64",
    "cuda-nvvm-dev_linux-64",
    "cuda-cudart-dev_linux-64",
    "cuda-cccl_linux-64",
    "cuda-nvtx-dev",
    "cuda-profiler-api",
    "libcurand-dev",
)
# The lab links device code itself, and stands in for every library.
NVIDIA_UNUSED = ("bin/nvlink", "lib/*", "targets/*/lib/*")

# Nothing is linked with these when the lab is built. ImGui's SDL 2 opens SDL 3 as soon as it is loaded, the
# grader may start bubblewrap, and students' programs may use OpenMP or wide atomics.
OPENED_LATER = ("lib/libSDL3.so.0", "bin/bwrap", "lib/libgomp.so.1", "lib/libatomic.so.1")


def strip(tree: Tree, what: str, files: list[Path]) -> None:
    run(tree.environment.prefix / f"bin/{TRIPLET}-strip", what, *files)


def add_host_compiler(tree: Tree) -> None:
    for name in HOST_COMPILER:
        tree.add_package(name, without=UNUSED)
    # GCC writes the environment's lib/ into each program, as the place to find the C++ library. %R stands for
    # the system root, which GCC finds from its own place.
    (specs,) = tree.files("lib/gcc/*/*/specs")
    fixed_path = f"-rpath {tree.environment.prefix}/lib"
    if fixed_path not in specs.read_text():
        raise BundleError(f"GCC's specs do not have '{fixed_path}', so it is not known how to move them.")
    specs.write_text(specs.read_text().replace(fixed_path, "-rpath %R/../../lib"))


def libraries_of(tree: Tree, programs: list[Path]) -> set[str]:
    """The environment's shared libraries that these load, directly or not."""
    listing = run("ldd", *programs)
    if missing := re.findall(r"(\S+) => not found", listing):
        raise BundleError(f"The lab needs {missing[0]}, which cannot be found.")
    found = (Path(os.path.normpath(path)) for path in re.findall(r"=> (.+) \(0x", listing))
    prefix = tree.environment.prefix
    return {str(path.relative_to(prefix)) for path in found if path.is_relative_to(prefix)}


def add_libraries(tree: Tree) -> None:
    prefix = tree.environment.prefix
    own = tree.elf_files("bin/stridelab*") + tree.elf_files("lib/stridelab/**/*")
    # A program that has been copied no longer finds its libraries, so the original is asked.
    borrowed = [prefix / path.relative_to(tree.root) for path in tree.elf_files(f"bin/{TRIPLET}-*")]
    borrowed += [prefix / name for name in (*OPENED_LATER, "bin/bsdtar")]
    for name in (*OPENED_LATER, *libraries_of(tree, own + borrowed)):
        tree.add_file(name)
    strip(tree, "--strip-unneeded", own)
    gcc_libraries = [
        path for name in ("stdc++", "gcc_s", "gomp") for path in tree.elf_files(f"lib/**/lib{name}.so*")
    ]
    strip(tree, "--strip-debug", gcc_libraries + tree.files("lib/gcc/**/*.a"))
    # The environment is the last entry of each search path. On another machine anybody might own that folder.
    entry = os.fsencode(f":{prefix}/lib\0")
    for path in own:
        path.write_bytes(path.read_bytes().replace(entry, bytes(len(entry))))


def add_nvidia_compiler(tree: Tree) -> None:
    for name in NVIDIA_PACKAGES:
        tree.add_package(name, without=NVIDIA_UNUSED, folder="nvidia")


def list_nvidia_downloads(tree: Tree, mirror: str | None) -> None:
    """Pins the very packages that the lab was built with. bsdtar unpacks them, as a host may have no zstd."""
    lines = []
    for package in map(tree.environment.package, NVIDIA_PACKAGES):
        url = f"{mirror.rstrip('/')}/{package.url.rpartition('/')[2]}" if mirror else package.url
        if not mirror and not re.fullmatch(r"https://(?!.*(@|/t/)).*", url):
            raise BundleError(
                f"{package.name} was not installed from a public address, so students could not fetch it. "
                "Add --mirror or --offline."
            )
        lines.append(f"{package.sha256} {package.size} {url}\n")
    (tree.root / LAUNCHER_FOLDER).mkdir(exist_ok=True)
    (tree.root / LAUNCHER_FOLDER / "nvidia-packages.txt").write_text("".join(lines))
    tree.add_file("bin/bsdtar")
    (tree.root / "bin/bsdtar").rename(tree.root / "libexec/bsdtar")


def add_launcher(tree: Tree) -> None:
    """A script takes the executable's place, since it must run even where the executable cannot."""
    (tree.root / "bin/stridelab").rename(tree.root / "libexec/stridelab")
    (tree.root / LAUNCHER_FOLDER).mkdir(exist_ok=True)
    for source, folder in (
        (OWN_FILES / "stridelab", "bin"),
        (OWN_FILES / "serve-in-container", "libexec"),
        (OWN_FILES / "fetch_nvcc.sh", LAUNCHER_FOLDER),
        (CHECKOUT / "scripts/environment.sh", LAUNCHER_FOLDER),
        (OWN_FILES / "README.txt", "."),
        (CHECKOUT / "Containerfile", "."),
    ):
        shutil.copy(source, tree.root / folder)
    # The chapters and the manual give commands as a checkout takes them.
    (tree.root / "lab").symlink_to("bin/stridelab")
    for folder in ("lessons", "kernels"):
        (tree.root / folder).symlink_to(f"share/stridelab/{folder}")
    glibc = tree.environment.package("sysroot_linux-64").version
    (tree.root / LAUNCHER_FOLDER / "least-glibc.txt").write_text(f"{glibc}\n")
