"""The program behind `./lab bundle`. docs/bundle.md describes what it makes."""

import argparse
import sys
import tempfile
from pathlib import Path

from bundle import archive, course, licences, tools
from bundle.commands import BundleError, run, say
from bundle.environment import Environment
from bundle.tree import Tree


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./lab bundle",
        description="Pack the lab and its compilers into one archive, which needs no build.",
    )
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to write the archive")
    nvcc = parser.add_mutually_exclusive_group()
    nvcc.add_argument("--offline", action="store_true", help="hold NVIDIA's compiler too, and fetch nothing")
    nvcc.add_argument("--mirror", metavar="URL", help="fetch NVIDIA's packages from this folder on the web")
    parser.add_argument("--course", metavar="DIR", type=Path, help="your own course, in place of the lab's")
    parser.add_argument(
        "--solutions",
        action=argparse.BooleanOptionalAction,
        help="whether to hold the solutions; the lab's own course has them unless you say not",
    )
    parser.add_argument(
        "--no-hints", action="store_true", help="with --no-solutions, leave out the hints too"
    )
    parser.add_argument(
        "--level",
        metavar="0-9",
        type=int,
        choices=range(10),
        default=6,
        help="xz's level, 6 unless given; 0 writes a plain .tar",
    )
    # ./lab gives these. It checks the arguments first, so that a slip does not have to wait for the build.
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--tools", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--check-only", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.course and not (options.course / "lessons").is_dir():
        parser.error(f"{options.course} is not a course, since it has no folder called lessons.")
    if options.course and options.solutions is None:
        parser.error("Say whether students may have your solutions: add --no-solutions or --solutions.")
    if options.no_hints and options.solutions is not False:
        parser.error("--no-hints needs --no-solutions.")
    if options.mirror is not None and not options.mirror.startswith(("https://", "http://")):
        parser.error("--mirror needs an address that starts with https:// or http://.")
    return options


def fill(tree: Tree, options: argparse.Namespace) -> None:
    run(options.tools / "bin/cmake", "--install", options.build, "--prefix", tree.root)
    if options.course or options.solutions is False:
        choice = course.Choice(options.course, bool(options.solutions), not options.no_hints)
        course.replace(tree.root, options.build / "bin/stridelab", choice)
    tools.add_host_compiler(tree)
    tools.add_libraries(tree)
    if options.offline:
        tools.add_nvidia_compiler(tree)
    else:
        tools.list_nvidia_downloads(tree, options.mirror)
    tools.add_launcher(tree)
    licences.add(tree)


def make_bundle(options: argparse.Namespace) -> None:
    name = run(options.build / "bin/stridelab", "--version").strip().replace(" ", "-")
    variant = "-offline" if options.offline else ""
    output = options.folder / f"{name}-linux-x86_64{variant}{archive.suffix(options.level)}"
    archive.require_absent(output)
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="stridelab-bundle-") as scratch:
        tree = Tree(Path(scratch) / name, Environment(options.tools))
        say("Gathering the lab and its compilers.")
        fill(tree, options)
        say("Writing the archive, which may take a few minutes.")
        archive.write(options.tools / "bin/bsdtar", tree.root, output, options.level)
    say(f"Wrote {output} ({output.stat().st_size / 1e6:.0f} MB). It unpacks to {name}/bin/stridelab.")


def main() -> int:
    options = parse_arguments()
    try:
        if not options.check_only:
            make_bundle(options)
    except (BundleError, OSError) as error:
        say(f"No bundle was made. {error}")
        return 2
    except KeyboardInterrupt:
        say("Interrupted. No bundle was made.")
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
