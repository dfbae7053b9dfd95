"""The folder that becomes the archive."""

import os
import shutil
from fnmatch import fnmatchcase
from pathlib import Path

from bundle.environment import Environment, Package


class Tree:
    """Copies files out of the environment, and remembers their packages, whose licences must go with them."""

    def __init__(self, root: Path, environment: Environment) -> None:
        self.root = root
        self.environment = environment
        self.packages: set[Package] = set()

    def add_file(self, name: str, folder: str = "") -> None:
        """Copies a file to the same place under `folder`. A link brings the file that it leads to."""
        source, copy = self.environment.prefix / name, self.root / folder / name
        if os.path.lexists(copy) or not source.exists():
            return
        self.packages.add(self.environment.owner(name))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy, follow_symlinks=False)
        if source.is_symlink() and source.is_file():
            target = source.parent.resolve() / source.readlink()
            self.add_file(os.path.relpath(target, self.environment.prefix.resolve()), folder)

    def add_package(self, name: str, without: tuple[str, ...] = (), folder: str = "") -> None:
        """Copies a package's files, but for those that match one of the patterns."""
        for file in self.environment.package(name).files:
            if not any(fnmatchcase(file, pattern) for pattern in without):
                self.add_file(file, folder)

    def files(self, pattern: str) -> list[Path]:
        return sorted(path for path in self.root.glob(pattern) if path.is_file() and not path.is_symlink())

    def elf_files(self, pattern: str) -> list[Path]:
        return [path for path in self.files(pattern) if is_elf(path)]


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
