"""The conda environment that the lab was built in, as its installer recorded it."""

import json
from dataclasses import dataclass
from pathlib import Path

from bundle.commands import BundleError


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    url: str
    sha256: str
    size: int
    files: tuple[str, ...]
    unpacked: Path  # In the installer's cache. Only there are the licence's text and the recipe.


def read_package(file: Path) -> Package:
    record = json.loads(file.read_text(encoding="utf-8"))
    return Package(
        name=record["name"],
        version=record["version"],
        licence=record["license"],
        url=record["url"],
        sha256=record["sha256"],
        size=record["size"],
        files=tuple(record["files"]),
        unpacked=Path(record["extracted_package_dir"]),
    )


class Environment:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix
        packages = [read_package(file) for file in prefix.glob("conda-meta/*.json")]
        self._by_name = {package.name: package for package in packages}
        self._by_file = {file: package for package in packages for file in package.files}

    def package(self, name: str) -> Package:
        if name not in self._by_name:
            raise BundleError(f"The tools in {self.prefix} lack the package {name}.")
        return self._by_name[name]

    def owner(self, file: str) -> Package:
        if file not in self._by_file:
            raise BundleError(f"{self.prefix / file} is needed, but it belongs to no package.")
        return self._by_file[file]
